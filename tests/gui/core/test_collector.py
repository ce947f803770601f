import gc
import weakref

from sonocadx.gui.core.collector import Collector


class Ring:
    def __init__(self):
        self.me = self


def test_young_rings_go_soon_and_old_ones_once_nothing_is_busy(qtbot, monkeypatch):
    monkeypatch.setattr(gc, "freeze", lambda: None)
    was_enabled, busy = gc.isenabled(), [True]
    collector = Collector(lambda: busy[0])
    try:
        old = Ring()
        for _ in range(60):  # As in a long job.
            gc.collect(1)
        old, young = weakref.ref(old), [weakref.ref(Ring()) for _ in range(5000)]
        qtbot.waitUntil(lambda: young[0]() is None)
        assert old() is not None
        busy[0] = False
        qtbot.waitUntil(lambda: old() is None)
    finally:
        collector.timer.stop()
        if was_enabled:
            gc.enable()
