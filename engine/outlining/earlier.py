"""Lists the outlines that a view has had, so that any of them can be restored."""

from contextlib import suppress
from typing import NamedTuple

from sonocadx.engine.core.errors import DamagedError
from sonocadx.engine.storage.hdf5 import read_tree
from sonocadx.engine.storage.marks_file import earlier_pattern, unpack_marks
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import View

_HOW = {
    Method.HAND: "Traced or corrected by hand",
    Method.REFERENCE: "Imported outline",
    Method.LEARNED: "Automatic (network)",
    Method.HORSCH: "Automatic (Horsch)",
}


class EarlierOutline(NamedTuple):
    mark: Mark
    frame: int
    """The frame of a loop on which it was made."""

    def __str__(self) -> str:
        return f"{_HOW[self.mark.method]}, {self.mark.size.longest_mm:.1f} mm · {self.mark.stamp}"


def earlier_outlines(project: Project, view: View) -> list[EarlierOutline]:
    """Return each different outline that was replaced or removed, the latest first."""
    now, found = project.mark(view), []
    for path in sorted(project.path.glob(earlier_pattern(view.id)), reverse=True):
        with suppress(DamagedError):  # The project's check names such a file.
            tree = read_tree(path)
            frames = dict(zip(tree["view"].tolist(), tree["frame"].tolist(), strict=True))
            if view.id in frames:
                found.append(EarlierOutline(unpack_marks(tree)[view.id], frames[view.id]))
    different = [EarlierOutline(now, view.frame)] if now else []
    for earlier in found:
        if not any(other.frame == earlier.frame and earlier.mark.same_outline(other.mark) for other in different):
            different.append(earlier)
    return different[1:] if now else different
