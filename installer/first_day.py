"""This does a first day's work with an installed sonocadx, and writes the demo's numbers to numbers.json.

    python first_day.py FOLDER [--numbers-only] [--wine]

It runs the same on every system: the demo's analyses, a DICOM export and its import, and the window
through to a report.
"""

import io
import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo_archive import unpack_demo
from sonocadx.gui.shell.preflight import start_qt
from sonocadx.main import main

_PATIENCE_S = 1200


def command(*arguments: str | Path) -> Any:
    with redirect_stdout(printed := io.StringIO()):
        status = main([*map(str, arguments), "--json"])
    assert status == 0, f"sonocadx {arguments[0]} failed"
    return json.loads(printed.getvalue())


def analyse(folder: Path, demo: Path) -> None:
    """The demo is the shipped one, since a simulated pixel can round another way on another system."""
    finish(unpack_demo(demo))
    numbers = {
        "repeatability": command("repeatability", demo, "--protocol", "120:200", "--set", "extended"),
        "agreement": command("agreement", demo),
        "opinions": command("validate", "builtin", demo)["auc"],
    }
    (folder / "numbers.json").write_text(json.dumps(numbers), "utf-8")


def export_and_import(folder: Path, demo: Path) -> None:
    exported = command("export", demo, "--out", folder / "export", "--only", "dicom")
    table = folder / "export/views.csv"
    imported = command("import", folder / "Müller 王.sonocadx", folder / "export", "--table", table)
    assert imported["views"] == exported["dicom"] > 0


def use_the_window(folder: Path, demo: Path) -> None:
    from PySide6.QtGui import QGuiApplication

    if "--wine" in sys.argv:  # Qt would ask for the desktop's colours, which Wine cannot give.
        QGuiApplication.setDesktopSettingsAware(False)
    application = start_qt()
    from sonocadx.gui.pages import PAGES
    from sonocadx.gui.shell.app import open_window

    def wait_for(condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_S
        while window.jobs.running or not condition():
            assert time.monotonic() < deadline, "the window did not finish"
            assert not application.activeModalWidget(), "the window showed an error"
            application.processEvents()
            time.sleep(0.01)

    window = open_window(application)
    window.open_project(demo)
    wait_for(lambda: window.workspace)
    for name in PAGES:
        assert window.workspace.show_page(name).isVisible()
        wait_for(lambda: True)
    page = window.workspace.show_page("report")
    page.start.click()
    wait_for(lambda: True)
    window.grab().save(str(folder / "window.png"))
    window.close()
    assert {".html", ".docx", ".pdf", ".xlsx"} <= {path.suffix for path in folder.glob("Demo report/**/*")}


if __name__ == "__main__":
    work = Path(sys.argv[1])
    work.mkdir(parents=True, exist_ok=True)
    steps = [analyse] if "--numbers-only" in sys.argv else [analyse, export_and_import, use_the_window]
    for step in steps:
        step(work, work / "Demo.sonocadx")
        print(f"{step.__name__}: done", flush=True)
