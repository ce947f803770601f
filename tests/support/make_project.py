"""This module makes a small project that holds everything which today's format can store.

For a new format, once: python tests/support/make_project.py tests/projects/format-N.sonocadx
"""

import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import sonocadx
from sonocadx.engine.cohort import correct
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.burned_in_text import sign_off
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.mrmc import inputs as aided
from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.observer.computer_reader import add_computer_reader
from sonocadx.engine.observer.design import Plan, save_plan
from sonocadx.engine.observer.reader_mode import set_password
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.storage.lock import LOCK_FILES
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid, ComputerOutput, Design, Extra, Findings, Shown
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import to_runs
from support.readers import read
from support.shapes import CENTRE, ellipse, loop, save_dicom, save_mask, write

NAMES = [f"simulated-{number}" for number in range(5)]
HERE, ELSEWHERE = "Simulated A", "Simulated B"
FEATURES = Path(__file__).parents[1] / "reference" / "features_small.csv"
FINAL = {
    "shape": "round",
    "orientation": "parallel",
    "margin": "circumscribed",
    "boundary": "abrupt interface",
    "echo_pattern": "hypoechoic",
    "posterior": "none",
    "birads": "3",
}
RUNS = tuple(map(tuple, to_runs(ellipse()).tolist()))
AID = Aid(
    "Simulated model",
    0.25,
    {(view,): ComputerOutput(0.1 + view / 10, 0.05, 0.9) for view in range(len(NAMES))},
    {(view,): Findings("4b", {"shape": frozenset(["oval"])}, {view: RUNS}) for view in range(len(NAMES))},
)


def make_project(path):
    with TemporaryDirectory() as scratch, closing(Project.create(path)) as project:
        project.author = "Ann"
        _import_and_mark(project, Path(scratch))
        _read(project, Path(scratch))
        _curate(project)
        add_computer_reader(project, AID)
        set_password(project, "open")
        finish(AIDED_READING.run(project, aided.Settings()))
        settings = Settings(("lda",), (Protocol(100, 12),), seed=3, select=2)
        finish(study_repeatability(settings, project, FEATURES, n_jobs=1, author="Ann"))
    with TemporaryDirectory() as scratch, patch("getpass.getuser", return_value="Ann"):
        _analyse(sonocadx.open_project(path), Path(scratch))
    for name in LOCK_FILES:
        (path / name).unlink(missing_ok=True)
    return path


def _import_and_mark(project, scratch):
    """Lesion n is n + 50 years old, and malignant if n is odd. The last is a loop."""
    rows = ["case,label,age"]
    for number, name in enumerate(NAMES):
        picture = loop(2) if name == NAMES[-1] else None
        save_dicom(scratch / "in" / f"{name}.dcm", number, f"SIM{number}", str(number), picture)
        rows.append(f"{name},{('benign', 'malignant')[number % 2]},{50 + number}")
    save_mask(scratch / "in" / f"{NAMES[2]}_mask.png", ellipse())
    finish(
        import_files(project, [scratch / "in"], write(scratch / "t.csv", "\n".join(rows)), scratch / "k.csv")
    )
    sign_off(project, project.study.views, "Ann")
    annotator, views = Annotator(project), project.study.views
    annotator.click(views[0], Point(*CENTRE))
    annotator.click(views[1], Point(*CENTRE))  # It becomes an earlier outline.
    annotator.draw(
        views[1], np.array([(39.5, 54.5), (39.5, 84.5), (59.5, 84.5), (59.5, 54.5)]), Stroke.REPLACE
    )
    annotator.use_reference(views[2])
    annotator.click(views[4]._replace(frame=1), Point(*CENTRE))


def _curate(project):
    """The first lesion gets a site and a category, and is excluded and, by Undo, included again."""
    draft = Draft(project, "Checked against the records")
    correct.set_value(draft, NAMES[:1], "site", "Łódź")
    correct.set_value(draft, NAMES[:1], "birads", "4a")
    draft.save()
    draft = Draft(project, "Implant")
    correct.exclude(draft, NAMES[:1])
    draft.save()
    draft = Draft(project)
    draft.undo()
    draft.save()


def _read(project, scratch):
    """Each reader is taught, then takes a session and an aided one. One answer of the second is disputed."""
    design = Design(
        load_lexicon("birads4"),
        (HERE, ELSEWHERE),
        sessions=1,
        gap_days=0,
        extras=(Extra.CATEGORY, Extra.LIKELIHOOD, Extra.CLICK, Extra.SIZE),
        aided_sessions=1,
        aid=AID,
        briefing="Lesen Sie zügig.",
        shows=(Shown.AGE, Shown.CATEGORY, Shown.OUTLINE),
    )
    save_plan(project, Plan(design, NAMES, {NAMES[-1]: {}}), "Ann")
    with closing(
        Package(finish(write_package(project, ELSEWHERE, scratch / "package", author="Ann")).path)
    ) as package:
        for _ in range(3):
            read(project, reader=HERE, comment="Schön")
            read(package, reader=ELSEWHERE, term=1)
        answers = package.write_answers(scratch / "answers").path
    read(project, reader=ELSEWHERE, term=1)
    read(project, 1, ELSEWHERE, term=0)
    finish(merge(project, [answers], "file", "Read twice by mistake", "Ann"))


def _analyse(study, scratch):
    """One result of each kind that has details is stored, and the last lesion stays excluded."""
    study.consensus({NAMES[0]: FINAL})
    study.exclude(NAMES[-1], "No biopsy")
    study.rename_result(study.agreement().id, "Первое")
    study.performance()
    sonocadx.freeze(FEATURES, scratch / "m.sonomodel", classifier="lda", members=50, n_jobs=1)
    study.validate(scratch / "m.sonomodel", on=FEATURES, n_jobs=1)


if __name__ == "__main__":
    make_project(Path(sys.argv[1]))
