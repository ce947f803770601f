from PySide6.QtCore import QObject
from shiboken6 import delete

from sonocadx.gui.core.turns import after_drawing, drawing, take_turns


def steps(done, *names):
    for name in names:
        done.append(name)
        yield


def test_later_steps_replace_an_owners_earlier_ones_and_a_deleted_owners_are_dropped(qtbot):
    done, (chart, table, closed) = [], (QObject() for _ in range(3))
    take_turns(chart, steps(done, "old"))
    take_turns(closed, steps(done, "never"))
    take_turns(table, steps(done, "c"))
    take_turns(chart, steps(done, "a", "b"))
    delete(closed)
    assert done == []
    qtbot.waitUntil(lambda: not drawing())
    assert done == ["a", "b", "c"]


def test_a_step_that_fails_does_not_hold_up_the_others(qtbot):
    done, owners = [], [QObject(), QObject()]
    with qtbot.captureExceptions() as raised:
        take_turns(owners[0], (1 / zero for zero in [0]))
        take_turns(owners[1], steps(done, "drawn"))
        qtbot.waitUntil(lambda: not drawing())
    assert (done, [kind for kind, *_ in raised]) == (["drawn"], [ZeroDivisionError])


def test_work_that_is_put_off_begins_when_the_last_step_is_drawn(qtbot):
    owner, done = QObject(), []
    take_turns(owner, (done.append(step) for step in ("axes", "curve")))
    after_drawing(owner, lambda: done.append("work"))
    assert done == []
    qtbot.waitUntil(lambda: len(done) == 3)
    assert done == ["axes", "curve", "work"]
