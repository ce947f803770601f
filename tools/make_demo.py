"""This builds the demo that the window opens: `python tools/make_demo.py`.

Run it again when the simulator, the outline network or the features change. It takes a few minutes.
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo import write_demo
from sonocadx.engine.project.demo_archive import compress_scans, pack_demo
from sonocadx.engine.storage.project import Project

ARCHIVE = Path(__file__).parents[1] / "resources" / "demo" / "demo.zip"


def analyse(path: Path) -> None:
    study = sonocadx.open_project(path)
    run = study.repeatability(protocols=[(120, 500), (60, 500)], by_patient=True)
    study.compare(f"{run.id}:lda", f"{run.id}:bnn")
    study.performance()
    study.agreement()
    study.mrmc()
    study.plan("lda")
    study.variability(classifier="lda")


def main() -> None:
    with TemporaryDirectory() as folder, patch("getpass.getuser", return_value="Demo"):
        path = Path(folder, "Demo.sonocadx")
        finish(write_demo(path))
        with closing(Project(path)) as project:
            jpegs = compress_scans(project)
        analyse(path)
        ARCHIVE.parent.mkdir(exist_ok=True)
        with closing(Project(path)) as project:
            pack_demo(project, jpegs, ARCHIVE)


if __name__ == "__main__":
    main()
