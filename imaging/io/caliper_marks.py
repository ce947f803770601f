"""This module finds the marks at the ends of calipers, by comparing places in a picture with drawn ones."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.scan import Pixels

Arms = Sequence[tuple[int, int]]
Detail = NDArray[np.int16]
Floats = NDArray[np.float32]

LIKE_A_MARK, LIKE_A_MARK_BESIDE_INK = 0.65, 0.82
"""A mark correlates at least this well with a drawn one, and better beside ink, where a word may end."""
STANDS_OUT = 1.6
"""A mark has this many times more fine detail than what lies beside it."""
_LEAST_DETAIL = 60
_REACH, _LETTER, _WORD_GAP, _APART = 7, 9, 28, 10
_CANDIDATES = 400
_STRAIGHT = ((0, 1), (1, 0), (0, -1), (-1, 0))
_DIAGONAL = ((1, 1), (1, -1), (-1, -1), (-1, 1))


class Cross(NamedTuple):
    row: int
    column: int
    likeness: float


def count_marks(levels: Pixels) -> int:
    """Count the marks, such as + or ×, of 7 to 15 pixels across, that are not in a word or on a ruler."""
    if min(levels.shape) <= 4 * _REACH:
        return 0
    detail = _fine_detail(levels)
    marks = [cross for cross in _crosses(detail) if _stands_alone(cross, detail)]
    return sum(not _is_on_a_ruler(mark, marks) for mark in marks)


def _fine_detail(levels: NDArray[Any]) -> Detail:
    """Keep thin lines. Tissue lies in horizontal streaks, so differences along a row count double."""
    wide = np.pad(levels.astype(np.int16), 2, "edge")
    beside, above_and_below = wide[2:-2, :-4] + wide[2:-2, 4:], wide[:-4, 2:-2] + wide[4:, 2:-2]
    detail: Detail = 6 * wide[2:-2, 2:-2] - 2 * beside - above_and_below
    return detail


def _crosses(detail: Detail) -> list[Cross]:
    """Give the places that resemble a drawn mark, each once."""
    corners, side = _candidates(detail), 2 * _REACH + 1
    squares = np.lib.stride_tricks.sliding_window_view(detail, (side, side))[corners]
    patches = squares.reshape(-1, side**2).astype(np.float32)
    marks, windows = _drawn_marks()
    likeness = (patches @ marks / np.sqrt(patches**2 @ windows + 1)).max(axis=1)
    crosses: list[Cross] = []
    for index in np.argsort(-likeness)[: np.count_nonzero(likeness >= LIKE_A_MARK)]:
        row, column = (int(axis[index]) + _REACH for axis in corners)
        if all(max(abs(row - other.row), abs(column - other.column)) > _APART for other in crosses):
            crosses.append(Cross(row, column, float(likeness[index])))
    return crosses


def _candidates(detail: Detail) -> tuple[NDArray[np.intp], ...]:
    """Give the corners of the squares in which even the faintest of four arms is clearest."""
    rows, columns = np.array(detail.shape) - _REACH

    def along(down: int, right: int) -> Detail:
        near, middle, far = (
            detail[_REACH + step * down : rows + step * down, _REACH + step * right : columns + step * right]
            for step in (2, 3, 4)
        )
        return near + middle + far

    found = []
    for arms in (_STRAIGHT, _DIAGONAL):
        faintest = np.minimum.reduce([along(*arm) for arm in arms]).ravel()
        clear = np.flatnonzero(faintest > _LEAST_DETAIL)
        found.append(clear[np.argsort(-faintest[clear], kind="stable")[:_CANDIDATES]])
    return np.unravel_index(np.unique(np.concatenate(found)), (rows - _REACH, columns - _REACH))


def _stands_alone(cross: Cross, detail: Detail) -> bool:
    """Speckle and the inside of a word are as busy on both sides. A caliper has its number on one at most."""
    line = (detail[cross.row - 5 : cross.row + 6].astype(np.float32) ** 2).mean(axis=0)
    busy = np.convolve(line, np.ones(_LETTER) / _LETTER, "same")
    gap = _REACH + _LETTER // 2
    left = busy[max(cross.column - _WORD_GAP, 0) : max(cross.column - gap + 1, 0)].max(initial=0)
    right = busy[cross.column + gap : cross.column + _WORD_GAP + 1].max(initial=0)
    beside = min(left, right) if cross.likeness >= LIKE_A_MARK_BESIDE_INK else max(left, right)
    return bool(busy[cross.column] > STANDS_OUT**2 * beside)


def _is_on_a_ruler(mark: Cross, marks: Sequence[Cross]) -> bool:
    in_its_row = sum(abs(mark.row - other.row) <= 1 for other in marks)
    in_its_column = sum(abs(mark.column - other.column) <= 1 for other in marks)
    return max(in_its_row, in_its_column) > 2


@cache
def _drawn_marks() -> tuple[Floats, Floats]:
    """Give the fine detail of every kind of mark, and the pixels near it, each as pixels × marks."""
    from scipy import ndimage

    crosses = _STRAIGHT, _DIAGONAL
    stars = (*_DIAGONAL, (1, 0), (-1, 0)), (*_DIAGONAL, (0, 1), (0, -1))
    drawn = [_draw(arms, range(length + 1)) for arms in (*crosses, *stars) for length in (3, 4, 5, 7)]
    drawn += [_draw(arms, range(2, length + 1)) for arms in crosses for length in (4, 6)]
    drawn += [
        _draw(arms, range(start, length + 1), barred=True)
        for arms in crosses
        for length in (3, 4, 5)
        for start in (0, 2)
    ]
    marks, windows = [], []
    for mark in drawn:
        window = ndimage.binary_dilation(mark, np.ones((5, 5)))[2:-2, 2:-2].ravel()
        for shift in ((0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5)):
            soft = ndimage.gaussian_filter(ndimage.shift(mark, shift, order=1), 0.5)
            detail = _fine_detail(1000 * soft)[2:-2, 2:-2].ravel() * window
            marks.append(detail / np.linalg.norm(detail))
            windows.append(window)
    return np.array(marks, np.float32).T, np.array(windows, np.float32).T


def _draw(arms: Arms, steps: range, barred: bool = False) -> Floats:
    """Draw a mark. A barred one has a bar across each straight arm's end, or a corner at each diagonal's."""
    middle = _REACH + 2
    mark = np.zeros((2 * middle + 1, 2 * middle + 1), np.float32)
    for down, right in arms:
        mark[middle + down * np.array(steps), middle + right * np.array(steps)] = 1
        if barred:
            bars = [(-down, 0), (0, -right)] if down and right else [(right, down), (-right, -down)]
            tip = middle + steps[-1] * np.array([down, right])
            for bar in np.array(bars):
                mark[tuple(tip + bar)] = mark[tuple(tip + 2 * bar)] = 1
    return mark
