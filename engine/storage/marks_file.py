"""This module packs marks into `marks/<shard>.h5`, and those that were replaced into `earlier_marks/`."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from sonocadx.engine.storage.columns import pair, pairs, rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import Stamp, result_id
from sonocadx.imaging.features.size import Size
from sonocadx.imaging.geometry import Point, Spacing

VIEWS_PER_SHARD = 256


def shard_file(view: int) -> str:
    return _shard_file(view // VIEWS_PER_SHARD)


@cache
def _shard_file(shard: int) -> str:
    return f"marks/{shard:04d}.h5"


def earlier_file(view: int) -> str:
    """Name a new file for marks of this view's shard that are being replaced."""
    return f"earlier_marks/{result_id(f'{view // VIEWS_PER_SHARD:04d}')}.h5"


def earlier_pattern(view: int) -> str:
    return f"earlier_marks/[0-9]*-{view // VIEWS_PER_SHARD:04d}.h5"


def pack_marks(by_view: Mapping[int, Mark]) -> Tree:
    marks = by_view.values()
    return {
        "view": np.array(list(by_view), np.int64),
        "centre": pairs(mark.centre for mark in marks),
        "runs": np.concatenate([np.empty((0, 3), np.int32), *(mark.runs for mark in marks)]),
        "run_count": np.array([len(mark.runs) for mark in marks], np.int64),
        "method": [mark.method.value for mark in marks],
        "features": np.array([mark.features for mark in marks], np.float64),
        "size": np.array([mark.size for mark in marks], np.float64),
        "doubts": ["\n".join(mark.doubts) for mark in marks],
        "flags": ["\n".join(mark.flags) for mark in marks],
        "checked": np.array([mark.checked for mark in marks], np.uint8),
        "spacing_mm": pairs(mark.spacing for mark in marks),
        "image": [mark.image for mark in marks],
        "author": [mark.stamp.author for mark in marks],
        "time": [mark.stamp.time for mark in marks],
    }


def unpack_marks(tree: Tree) -> dict[int, Mark]:
    outlines = iter(np.split(tree["runs"], np.cumsum(tree["run_count"])))
    return {
        view: Mark(
            centre=Point(*centre),
            runs=next(outlines),
            method=Method(method),
            features=tuple(features),
            size=Size(*size),
            doubts=tuple(doubts.splitlines()),
            flags=tuple(flags.splitlines()),
            checked=bool(checked),
            spacing=pair(Spacing, spacing),
            stamp=Stamp(*stamp),
            image=image,
        )
        for view, centre, method, features, size, doubts, flags, checked, spacing, image, *stamp in rows(
            tree, "view centre method features size doubts flags checked spacing_mm image author time"
        )
    }
