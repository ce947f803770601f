"""This times what a user waits for in the real window, and its longest stall meanwhile. It needs a display.

A stall is the time between two turns of the event loop. Beside it stands the most processor time that the
window's own thread spent in one turn, which other programs on the machine do not lengthen.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QTabWidget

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
ANALYSES = (
    "analyse",
    "performance",
    "agreement",
    "aided",
    "comparison",
    "validation",
    "planner",
    "variability",
)
Step = Callable[[], object]


def launch() -> float:
    start = time.time()
    return float(subprocess.check_output([sys.executable, "-P", "-c", LAUNCH])) - start


def wait(until: Step) -> list[tuple[float, float]]:
    """Run the event loop. Return the clock and this thread's processor time at each of its turns."""
    turns, loop, timer = [(time.perf_counter(), time.thread_time())], QEventLoop(), QTimer()

    def turn() -> None:
        turns.append((time.perf_counter(), time.thread_time()))
        if until():
            loop.quit()

    timer.timeout.connect(turn)
    timer.start(2)
    loop.exec()
    timer.stop()
    return turns


def pause(seconds: float) -> list[tuple[float, float]]:
    end = time.perf_counter() + seconds
    return wait(lambda: time.perf_counter() > end)


def report_each(title: str, seconds: list[float]) -> None:
    print(f"{title}: median {1000 * statistics.median(seconds):.0f} ms, most {1000 * max(seconds):.0f} ms")


class Bench:
    def __init__(self) -> None:
        from sonocadx.gui.shell.preflight import start_qt

        application = start_qt()
        from sonocadx.gui.core.collector import Collector
        from sonocadx.gui.shell.app import open_window

        self.window = open_window(application)
        self.collector = Collector(self.window.is_busy)
        self.stalls: dict[str, float] = {}
        QTest.qWaitForWindowExposed(self.window)

    def idle(self) -> bool:
        return not self.window.is_busy()

    def report(self, title: str, begin: Step, until: Step | None = None) -> None:
        """`begin` runs in the event loop, so that its own time counts as a stall."""
        begun: list[object] = []
        QTimer.singleShot(0, lambda: begun.append(begin()))
        turns = wait(lambda: begun and (until or self.idle)())
        seconds = turns[-1][0] - turns[0][0]
        turns += pause(0.2)  # The last step is painted only now.
        stall, work = (1000 * max(b - a for a, b in pairwise(clock)) for clock in zip(*turns, strict=True))
        self.stalls[title] = stall
        print(f"{title}: {seconds:.2f} s, longest stall {stall:.0f} ms ({work:.0f} ms of work)", flush=True)
        for box in self.window.findChildren(QMessageBox):
            sys.exit(f"{box.text()}\n{box.detailedText()}")

    def show(self, name: str):
        page = self.window.workspace.show_page(name)
        wait(self.idle)
        return page

    def opening(self, patience: float) -> None:
        window = self.window

        def lesion_is_shown() -> object:
            page = window.workspace and window.workspace.currentWidget()
            return page and page.viewer.display

        self.report("the first screen", window.prepare, partial(has_passed, time.perf_counter() + patience))
        self.report("the demo, from the button to a lesion", window.welcome.demo.click, lesion_is_shown)
        self.report("the other pages imported and the kernels ready", list, window.kernels.ready.is_set)
        wait(self.idle)

    def pages(self) -> None:
        workspace = self.window.workspace
        for name in workspace.navigation.items:
            self.report(f"first showing {name}", partial(workspace.navigation.chosen.emit, name))
            for tabs in filter(QTabWidget.isVisible, workspace.page(name).findChildren(QTabWidget)):
                for tab in filter(tabs.isTabVisible, range(1, tabs.count())):
                    self.report(f"  its tab {tabs.tabText(tab)}", partial(tabs.setCurrentIndex, tab))
                tabs.setCurrentIndex(0)
        for command in ("History", "Manual", "Light theme"):
            self.report(f"the menu's {command}", self.window.menus.named[command].trigger)
        self.window.menus.manual.close()
        self.show("report")
        self.report("Dark theme, on the fullest page", self.window.menus.named["Dark theme"].trigger)

    def marking(self) -> None:
        page, seconds = self.show("annotate"), []
        for _ in range(30):
            page.lesions.step(1)
            wait(self.idle)
            start, spot = time.perf_counter(), page.viewer.position_of(page.viewer.display.centre).toPoint()
            QTest.mouseClick(page.viewer.viewport(), Qt.MouseButton.LeftButton, pos=spot)
            wait(self.idle)
            self.window.repaint()
            seconds.append(time.perf_counter() - start)
        report_each("click to saved and drawn outline", seconds)

    def scoring(self) -> None:
        lesions = self.show("opinion").project_lesions
        self.report("a lesion's first opinion", partial(lesions.open_lesion, lesions.lesion.itemText(0)))
        self.report("another's opinion", partial(lesions.open_lesion, lesions.lesion.itemText(1)))

    def analysing(self) -> None:
        for name in (*ANALYSES, "export", "report"):
            page = self.show(name)
            self.report(f"running {name}", page.start.click)
            if page.problem.isVisible():
                sys.exit(page.problem.text())
        self.report("saving a model", self.show("models").training.start.click)
        self.report("checking the project", self.show("history").safekeeping.check)

    def repeatability(self) -> None:
        page = self.show("analyse")
        form, tabs = page.form, page.view.tabs
        form.classifiers["forest"].setChecked(True)
        form.protocols.setText("120:40")
        self.report("a random forest too", page.start.click)
        form.classifiers["forest"].setChecked(False)
        form.protocols.clear()
        form.source.setCurrentIndex(1)
        form.table.edit.setText(str(TABLE))
        for tab in filter(tabs.isTabVisible, range(tabs.count())):
            tabs.setCurrentIndex(tab)
            wait(self.idle)
            self.report(f"1,251 lesions, drawn live on the tab {tabs.tabText(tab)}", page.start.click)

    def reading(self) -> None:
        self.report("entering reader mode", self.window.workspace.session.reading_wanted.emit)
        room, seconds = self.window.reader_mode, []
        for session, cases in (("teaching", 4), ("first", 60)):
            wait(self.idle)
            room.readers.setCurrentItem(room.readers.findItems("You", Qt.MatchFlag.MatchExactly)[0])
            self.report(f"opening the {session} session", room.start.click)
            page = room.page
            for _ in range(cases):
                QTest.keyClicks(page, "x" * len(page.form.rows))
                start, number = time.perf_counter(), page.case.number
                while page.case and page.case.number == number:  # A lesson, or more views, may come first.
                    QTest.keyClick(page, Qt.Key.Key_Return)
                    wait(self.idle)
                self.window.repaint()
                seconds.append(time.perf_counter() - start)
            if page.case is None:
                page.answers.lock.click()
        report_each("answer saved and next case drawn", seconds[4:])


def has_passed(moment: float) -> bool:
    return time.perf_counter() > moment


def main(home: str) -> None:
    parts = ["pages", "marking", "scoring", "analysing", "repeatability", "reading"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", action="store_true", help="compile the kernels, as on the first launch")
    parser.add_argument("--patience", type=float, default=3, help="seconds before the demo is opened")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    options = parser.parse_args()
    os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_STATE_HOME=home)
    if options.first:
        os.environ["NUMBA_CACHE_DIR"] = home
    report_each("launch, from starting Python", [launch() for _ in range(3)])
    bench = Bench()
    bench.opening(options.patience)
    for part in options.only:
        getattr(bench, part)()
    stalls = sorted(bench.stalls.values())
    print(
        f"{len(stalls)} steps: median stall {statistics.median(stalls):.0f} ms, longest {stalls[-1]:.0f} ms"
    )
    bench.window.close()
    bench.collector.timer.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
