"""This module lists the outlines that a view has had, so that any of them can be restored."""

from contextlib import suppress
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.outlining.editor import Annotator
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
    """The outline was made on this frame of a loop."""

    def __str__(self) -> str:
        return f"{_HOW[self.mark.method]}, {self.mark.size.longest_mm:.1f} mm · {self.mark.stamp}"

    def document(self) -> dict[str, Any]:
        mark = self.mark
        return {"method": mark.method.value, "longest_mm": mark.size.longest_mm, **mark.stamp._asdict()}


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
        if not any(
            other.frame == earlier.frame and earlier.mark.same_outline(other.mark) for other in different
        ):
            different.append(earlier)
    return different[1:] if now else different


def numbered_view(project: Project, lesion: str, number: int) -> View:
    """Find a view by its lesion and its number, counted from 1."""
    views = project.study.views_of.get(lesion)
    if views is None:
        raise InputError(f"{project.path}: there is no lesion '{lesion}'.")
    if not 1 <= number <= len(views):
        raise InputError(f"{lesion} has no such view. It has {len(views)}.")
    return views[number - 1]


def restore_numbered(project: Project, view: View, number: int) -> EarlierOutline:
    """Restore an earlier outline by its number in the list, counted from 1."""
    found = earlier_outlines(project, view)
    if not 1 <= number <= len(found):
        raise InputError(f"That view of {view.lesion} has no such earlier outline. It has {len(found)}.")
    Annotator(project).restore(view, *found[number - 1])
    return found[number - 1]
