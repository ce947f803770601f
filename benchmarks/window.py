"""Times what a user waits for in the real window, and its longest stall during each job. Needs a display."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

STARTED = time.perf_counter()
TABLE = Path(__file__).parents[1] / "tests" / "reference" / "features_large.csv"


def main(home: str) -> None:
    os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest

    from sonocadx.gui.preflight import start_qt

    application = start_qt()
    from sonocadx.gui.app import collect_on_this_thread, open_window

    window = open_window(application)
    collector = collect_on_this_thread()
    QTest.qWaitForWindowExposed(window)
    print(f"launch: {time.perf_counter() - STARTED:.2f} s")

    def wait(until: Callable[[], object]) -> tuple[float, float]:
        """The seconds waited, and the longest between two turns of the event loop."""
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer()
        timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
        timer.start(2)
        loop.exec()
        timer.stop()
        return ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks))

    def report(title: str, until: Callable[[], object]) -> None:
        seconds, stall = wait(until)
        print(f"{title}: {seconds:.2f} s, longest stall {1000 * stall:.0f} ms")

    def report_each(title: str, seconds: list[float]) -> None:
        print(
            f"{title}: median {1000 * statistics.median(seconds):.0f} ms, most {1000 * max(seconds):.0f} ms"
        )

    def idle() -> bool:
        return not window.jobs.running and not window.workspace.session.lane.waiting

    window.kernels.start()
    report("kernels ready", window.kernels.ready.is_set)
    window.open_demo()
    report("demo made and opened", lambda: window.workspace)
    report("all its views outlined", idle)

    workspace, seconds = window.workspace, []
    viewer = workspace.page("annotate").viewer
    for _ in range(30):
        workspace.page("annotate").lesions.step(1)
        wait(idle)
        start, spot = time.perf_counter(), viewer.position_of(viewer.display.centre).toPoint()
        QTest.mouseClick(viewer.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        wait(idle)
        window.repaint()
        seconds.append(time.perf_counter() - start)
    report_each("click to saved and drawn outline", seconds)

    workspace.setCurrentWidget(page := workspace.page("analyse"))
    page.form.source.setCurrentIndex(1)
    page.form.table.edit.setText(str(TABLE))
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        page.start.click()
        report(f"1,251 lesions, {page.tabs.tabText(tab)} tab: first points", lambda: page.results)
        report("    the rest", idle)

    workspace.reading_wanted.emit()
    seconds = []
    for cases in (4, 60):
        wait(idle)
        window.reader_mode.start.click()
        wait(idle)
        reading = window.reader_mode.page
        for _ in range(cases):
            QTest.keyClicks(reading, "1111112xx")
            start = time.perf_counter()
            for _ in range(2 if cases == 4 else 1):  # A teaching case shows its lesson first.
                QTest.keyClick(reading, Qt.Key.Key_Return)
                wait(idle)
            window.repaint()
            seconds.append(time.perf_counter() - start)
        if reading.case is None:
            QTest.keyClicks(reading, "l")
    report_each("answer saved and next case drawn", seconds[4:])
    window.close()
    collector.timer.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
