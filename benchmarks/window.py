"""Times what a user waits for in the real window, and its longest stall during each job. Needs a display.

With --first, the kernels are compiled afresh, as on the first launch.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

TABLE = Path(__file__).parents[1] / "tests" / "reference" / "features_large.csv"
# The real entry point, which says when its event loop first turns with the window on screen.
LAUNCH = """
import os, time
from PySide6.QtWidgets import QApplication
from sonocadx.main import main
def shown(*_):
    while not any(window.isExposed() for window in QApplication.topLevelWindows()):
        QApplication.processEvents()
    print(time.time(), flush=True)
    os._exit(0)
QApplication.exec = shown
main([])
"""


def launch() -> float:
    start = time.time()
    return float(subprocess.check_output([sys.executable, "-P", "-c", LAUNCH])) - start


def wait(until: Callable[[], object]) -> tuple[float, float]:
    """The seconds waited, and the longest between two turns of the event loop."""
    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer()
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
    timer.start(2)
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks))


def report(title: str, begin: Callable[[], object], until: Callable[[], object]) -> None:
    """`begin` runs in the event loop, so that its own time counts as a stall."""
    begun: list[object] = []
    QTimer.singleShot(0, lambda: begun.append(begin()))
    seconds, stall = wait(lambda: begun and until())
    drawn = time.perf_counter() + 0.3
    stall = max(stall, wait(lambda: time.perf_counter() > drawn)[1])
    print(f"{title}: {seconds:.2f} s, longest stall {1000 * stall:.0f} ms", flush=True)


def report_each(title: str, seconds: list[float]) -> None:
    print(f"{title}: median {1000 * statistics.median(seconds):.0f} ms, most {1000 * max(seconds):.0f} ms")


def marking(window, idle: Callable[[], bool]) -> None:
    page, seconds = window.workspace.show_page("annotate"), []
    for _ in range(30):
        page.lesions.step(1)
        wait(idle)
        start, spot = time.perf_counter(), page.viewer.position_of(page.viewer.display.centre).toPoint()
        QTest.mouseClick(page.viewer.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        wait(idle)
        window.repaint()
        seconds.append(time.perf_counter() - start)
    report_each("click to saved and drawn outline", seconds)


def analysing(window, idle: Callable[[], bool]) -> None:
    show = window.workspace.show_page
    for name in ("analyse", "agreement", "planner", "variability", "aided", "export", "report"):
        page = show(name)
        wait(idle)
        report(f"{name} on the demo", page.start.click, idle)
    report("freezing a model", show("opinion").freezing.start.click, idle)
    report("checking the project", show("history").safekeeping.check, idle)
    page = show("analyse")
    page.form.classifiers["forest"].setChecked(True)
    page.form.protocols.setText("120:40")
    report("a random forest too", page.start.click, idle)
    page.form.classifiers["forest"].setChecked(False)
    page.form.protocols.clear()
    page.form.source.setCurrentIndex(1)
    page.form.table.edit.setText(str(TABLE))
    for tab in range(page.view.tabs.count()):
        page.view.tabs.setCurrentIndex(tab)
        wait(idle)
        report(f"1,251 lesions, drawn live on the {page.view.tabs.tabText(tab)} tab", page.start.click, idle)


def reading(window, idle: Callable[[], bool]) -> None:
    window.workspace.session.reading_wanted.emit()
    room, seconds = window.reader_mode, []
    for cases in (4, 60):
        wait(idle)
        room.readers.setCurrentItem(room.readers.findItems("You", Qt.MatchFlag.MatchExactly)[0])
        room.start.click()
        wait(idle)
        page = room.page
        for _ in range(cases):
            QTest.keyClicks(page, "1111112xxx")
            start = time.perf_counter()
            for _ in range(2 if cases == 4 else 1):  # A teaching case shows its lesson first.
                QTest.keyClick(page, Qt.Key.Key_Return)
                wait(idle)
            window.repaint()
            seconds.append(time.perf_counter() - start)
        if page.case is None:
            page.answers.lock.click()
    report_each("answer saved and next case drawn", seconds[4:])


def main(home: str) -> None:
    os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_STATE_HOME=home)
    if "--first" in sys.argv:
        os.environ["NUMBA_CACHE_DIR"] = home
    report_each("launch, from starting Python", [launch() for _ in range(3)])
    from sonocadx.gui.shell.preflight import start_qt

    application = start_qt()
    from sonocadx.gui.core.turns import drawing
    from sonocadx.gui.pages import PAGES
    from sonocadx.gui.shell.app import collect_on_this_thread, open_window

    window = open_window(application)
    collector = collect_on_this_thread()
    QTest.qWaitForWindowExposed(window)

    def idle() -> bool:
        return not (window.jobs.running or window.workspace.session.lane.waiting or drawing())

    report("pages imported and kernels ready", window.prepare, window.kernels.ready.is_set)
    report("demo made and opened", window.open_demo, lambda: window.workspace)
    report("all its views outlined", list, idle)
    for name in PAGES:
        report(f"first showing {name}", lambda name=name: window.workspace.show_page(name), idle)
    for part in (marking, analysing, reading):
        part(window, idle)
    window.close()
    collector.timer.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
