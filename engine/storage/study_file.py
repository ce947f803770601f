"""`study.h5` and `truth.h5`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from sonocadx.engine.storage.columns import pair, pairs, rows
from sonocadx.engine.storage.hdf5 import Tree, encoded
from sonocadx.engine.study.records import Lesion, Pathology, Stamp, Study, Truth, View
from sonocadx.imaging.geometry import Box, Point, Spacing

_PLAIN: dict[str, type] = {
    "id": int,
    **dict.fromkeys(["lesion", "image", "reference", "fingerprint", "scanner", "side"], str),
    **dict.fromkeys(["simulated", "calibrated", "doppler", "calipers", "blanked"], bool),
    "frames": int,
    "frame": int,
    "frame_ms": float,
}
"""The fields of a view that are stored as they are."""


def pack_study(study: Study) -> Tree:
    lesions = study.lesions.values()
    boxes = [(scanner, box) for scanner, boxes in study.boxes.items() for box in boxes]
    return {
        "next_view_id": study.next_view_id,
        "credits": list(study.credits),
        "lesions": {
            "name": encoded([lesion.name for lesion in lesions]),
            "patient": encoded([lesion.patient for lesion in lesions]),
            "listed": np.array([lesion.listed for lesion in lesions], np.uint8),
        },
        "views": _encoded(_pack_views(study.views)),
        "boxes": {
            "scanner": [scanner for scanner, _ in boxes],
            "box": np.array([box for _, box in boxes], np.int64).reshape(-1, 4),
        },
        "mappings": {"header": list(study.mappings), "mapping": list(study.mappings.values())},
    }


def repack_views(packed: Tree, study: Study, changed: Iterable[int]) -> Tree:
    """`pack_study(study)`, quickly, from that of a study that differs only in these views."""
    places = np.flatnonzero(np.isin(packed["views"]["id"], list(changed)))
    patch, columns = _encoded(_pack_views([study.views[place] for place in places])), {}
    for name, column in packed["views"].items():
        columns[name] = column.astype(np.result_type(column, patch[name]))
        columns[name][places] = patch[name]
    return packed | {"views": columns}


def _encoded(table: Tree) -> Tree:
    return {name: encoded(column) if isinstance(column, list) else column for name, column in table.items()}


def _pack_views(views: Sequence[View]) -> Tree:
    def column(name: str, kind: type) -> object:
        values = [getattr(view, name) for view in views]
        return values if kind is str else np.array(values, np.uint8 if kind is bool else kind)

    signed = [view.signed_off or Stamp("", "") for view in views]
    return {name: column(name, kind) for name, kind in _PLAIN.items()} | {
        "centre": pairs(view.centre for view in views),
        "spacing_mm": pairs(view.spacing for view in views),
        "author": [view.imported.author for view in views],
        "time": [view.imported.time for view in views],
        "signed_off_by": [stamp.author for stamp in signed],
        "signed_off_at": [stamp.time for stamp in signed],
    }


def unpack_study(tree: Tree) -> Study:
    lesions = {
        name: Lesion(name, patient, bool(listed))
        for name, patient, listed in rows(tree["lesions"], "name patient listed")
    }
    views = _unpack_views(tree["views"])
    boxes: dict[str, tuple[Box, ...]] = {}
    for scanner, box in rows(tree["boxes"], "scanner box"):
        boxes[scanner] = (*boxes.get(scanner, ()), Box(*box))
    mappings = dict(rows(tree["mappings"], "header mapping"))
    return Study(lesions, views, tree["next_view_id"], tuple(tree["credits"]), boxes, mappings)


def _unpack_views(tree: Tree) -> tuple[View, ...]:
    stamp = cache(Stamp)  # Most views share theirs.
    columns = {
        name: tree[name] if kind is str else tree[name].astype(kind).tolist() for name, kind in _PLAIN.items()
    } | {
        "centre": [pair(Point, one) for one in tree["centre"].tolist()],
        "spacing": [pair(Spacing, one) for one in tree["spacing_mm"].tolist()],
        "imported": [stamp(*one) for one in rows(tree, "author time")],
        "signed_off": [stamp(by, at) if at else None for by, at in rows(tree, "signed_off_by signed_off_at")],
    }
    return tuple(map(View._make, zip(*(columns[name] for name in View._fields), strict=True)))


def pack_truth(truth: Mapping[str, Truth]) -> Tree:
    return {
        "lesion": list(truth),
        "pathology": [one.pathology.value for one in truth.values()],
        "age": np.array([one.age for one in truth.values()], np.float64),
        "histology": [one.histology for one in truth.values()],
        "verification": [one.verification for one in truth.values()],
    }


def unpack_truth(tree: Tree) -> dict[str, Truth]:
    return {
        lesion: Truth(Pathology(pathology), None if math.isnan(age) else age, *texts)
        for lesion, pathology, age, *texts in rows(tree, "lesion pathology age histology verification")
    }
