"""Drawing is spread over turns of the event loop, so that the window answers between the steps."""

from collections import OrderedDict
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

Steps = Iterator[None]

_PAUSE_MS = 3
_waiting: OrderedDict[QObject, Steps] = OrderedDict()
_afterwards: dict[QObject, Callable[[], object]] = {}


def take_turns(owner: QObject, steps: Steps, first: bool = False) -> None:
    """Queue these steps in place of what is left of the owner's earlier ones, or `first`, before all."""
    if not _waiting:
        _soon(_step)
    _waiting[owner] = steps
    if first:
        _waiting.move_to_end(owner, last=False)


def after_painting(owner: QObject, then: Callable[[], object]) -> None:
    """Call `then` once what has just changed is on screen, if the owner is still there."""
    _soon(lambda: then() if isValid(owner) else None)


def after_drawing(owner: QObject, then: Callable[[], object]) -> None:
    """Put off work on another thread, which would slow each step by vying with it for the GIL."""
    if _waiting:
        _afterwards[owner] = then
    else:
        then()


def drawing() -> bool:
    return bool(_waiting)


def _soon(then: Callable[[], object]) -> None:
    """The first pause goes on painting the last change, and the second leaves room for input."""
    QTimer.singleShot(_PAUSE_MS, lambda: QTimer.singleShot(_PAUSE_MS, then))


def _step() -> None:
    owner, steps = next(iter(_waiting.items()))
    try:
        # A generator that raised is finished at its next turn.
        if (not isValid(owner) or next(steps, True)) and _waiting[owner] is steps:
            del _waiting[owner]
    finally:
        if _waiting:
            _soon(_step)
    while _afterwards and not _waiting:
        owner, then = _afterwards.popitem()
        if isValid(owner):
            then()
