import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog
from support.shapes import save_mask, save_scan, write

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.gui.shell.preflight import NO_DISPLAY, NO_LIBRARIES

LEFT = Qt.MouseButton.LeftButton


def launch(prelude=""):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    code = f"import sys\n{prelude}\nfrom sonocadx.main import main\nmain([])"
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_gives_one_message():
    result = launch()
    assert (result.returncode, result.stderr.strip()) == (1, NO_DISPLAY)


def test_missing_libraries_give_the_cure():
    result = launch("sys.modules['PySide6.QtWidgets'] = None")
    assert result.returncode == 1
    assert result.stderr.startswith(NO_LIBRARIES)


def test_the_window_starts_without_the_slow_libraries():
    slow = {"numba", "sklearn", "scipy", "pydicom"}
    code = f"import sys, sonocadx.gui.shell.app; print({slow} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
    )


READ_A_PACKAGE = """
import sys
from PySide6.QtCore import QTimer
from sonocadx.gui.shell import app
from sonocadx.main import window

def leave_once_open(main_window):
    def look():
        if main_window.reader_mode:
            print("numba" in sys.modules, main_window.kernels._process)
            main_window.close()
        else:
            QTimer.singleShot(50, look)
    look()

app.catch_errors = leave_once_open
sys.exit(window())
"""


def test_a_package_opens_with_no_compiling_and_no_writable_home(tmp_path):
    package = shutil.copy(Path(__file__).parents[2] / "packages/release-0.1.0/reader.sonopack", tmp_path)
    nowhere = str(write(tmp_path / "a file", "") / "home")
    homes = dict.fromkeys(
        ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"], nowhere
    )
    command = [sys.executable, "-c", READ_A_PACKAGE, package]
    assert subprocess.check_output(command, env=os.environ | homes, text=True, timeout=120) == "False None\n"


def test_the_demo_opens_marked_as_simulated_and_is_then_recent(desk, qtbot):
    window = desk.window
    qtbot.mouseClick(window.welcome.demo, LEFT)
    desk.settle()
    assert window.workspace.simulated.isVisible()
    assert window.workspace.current == "annotate"
    page = window.workspace.show_page("annotate")
    desk.settle()
    assert page.viewer.display.outline
    window.close_project()
    desk.settle()
    recent = window.welcome.recent
    qtbot.mouseClick(recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center())
    desk.settle()
    assert len(window.workspace.session.project.study.lesions) == 120


def test_a_scan_is_scored_from_the_first_screen_and_kept_on_going_back(desk, qtbot, tmp_path):
    window, scan = desk.window, tmp_path / "a.png"
    save_scan(scan, 0)
    qtbot.mouseClick(window.welcome.score, LEFT)
    screen = window.scoring_screen
    assert (screen.isVisible(), window.workspace) == (True, None)
    qtbot.mouseClick(screen.back, LEFT)
    assert window.welcome.isVisible()
    window.welcome.dropped.emit([scan])
    desk.settle()
    assert window.scoring_screen is screen
    assert screen.isVisible()
    assert "a.png" in screen.scoring.title.text()


def test_a_new_project_is_filled_and_outlined(desk, qtbot, tmp_path):
    save_scan(tmp_path / "in" / "a.png", 0)
    save_mask(tmp_path / "in" / "a_mask.png")
    write(tmp_path / "in" / "notes.txt", "hello")
    qtbot.mouseClick(desk.window.welcome.new, LEFT)
    dialog = desk.window.findChild(QFileDialog)
    dialog.focusWidget().setText(str(tmp_path / "Mine"))
    dialog.accept()
    desk.settle()
    page = desk.window.workspace.page("intake")
    page.form.add([tmp_path / "in", write(tmp_path / "t.csv", "case,label\na,malignant")])
    for step in (page.start, page.mapping.confirm, page.preview.confirm):
        qtbot.mouseClick(step, LEFT)
        desk.settle()
    assert "1 lesion (1 malignant, 0 benign)" in page.totals.text()
    assert "notes.txt" in str(page.report.notes[-1])
    with closing(Project(tmp_path / "Mine.sonocadx")) as project:
        assert project.status(project.study.views[0]) is Status.OUTLINED


def test_a_folder_that_is_no_project_is_explained(desk, tmp_path):
    assert desk.open(tmp_path) is None
    assert "not a project" in desk.dismiss()
