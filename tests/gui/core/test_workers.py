import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel
from shiboken6 import delete

from sonocadx.engine.core.jobs import Progress
from sonocadx.gui.core.workers import Jobs


@pytest.mark.parametrize("fails", [False, True])
def test_nothing_is_delivered_to_a_widget_that_is_gone(qtbot, fails):
    jobs, label = Jobs(parent := QObject()), QLabel()
    deleted, ran, delivered = threading.Event(), [], []

    def work():
        deleted.wait()
        ran.append(True)
        if fails:
            raise OSError

    def job():
        yield Progress("Working", 0, 1, "partial")
        work()

    jobs.lane.call(work, delivered.append, delivered.append, owner=label)
    jobs.start(job(), delivered.append, delivered.append, delivered.append, owner=label)
    delete(label)
    deleted.set()
    qtbot.waitUntil(lambda: not (jobs.running or jobs.lane.waiting))
    assert (ran, delivered) == ([True, True], [])
    jobs.close()
    delete(parent)
