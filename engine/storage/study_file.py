"""This module packs a study into `study.h5`, and its pathology into `truth.h5`."""

import json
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
    **dict.fromkeys(["simulated", "calibrated", "doppler", "calipers", "blanked", "lossy"], bool),
    "frames": int,
    "frame": int,
    "reference_frame": int,
    "frame_ms": float,
}
"""These fields of a view are stored as they are."""


def pack_study(study: Study) -> Tree:
    boxes = [(scanner, box) for scanner, boxes in study.boxes.items() for box in boxes]
    return {
        "next_view_id": study.next_view_id,
        "credits": list(study.credits),
        "lesions": _encoded(_pack_lesions(list(study.lesions.values()))),
        "removed": list(study.removed),
        "read_under": {
            "view": np.array(list(study.read_under), np.int64),
            "lesion": list(study.read_under.values()),
        },
        "undo": list(study.undo),
        "redo": list(study.redo),
        "views": _encoded(_pack_views(study.views)),
        "boxes": {
            "scanner": [scanner for scanner, _ in boxes],
            "box": np.array([box for _, box in boxes], np.int64).reshape(-1, 4),
        },
        "mappings": {"header": list(study.mappings), "mapping": list(study.mappings.values())},
    }


def repack_views(packed: Tree, study: Study, changed: Iterable[int]) -> Tree:
    """Do what `pack_study` does, quickly, from the tree of a study that differs only in these views."""
    places = np.flatnonzero(np.isin(packed["views"]["id"], list(changed)))
    patch, columns = _encoded(_pack_views([study.views[place] for place in places])), {}
    for name, column in packed["views"].items():
        columns[name] = column.astype(np.result_type(column, patch[name]))
        columns[name][places] = patch[name]
    return packed | {"views": columns}


def _encoded(table: Tree) -> Tree:
    return {name: encoded(column) if isinstance(column, list) else column for name, column in table.items()}


def _pack_lesions(lesions: Sequence[Lesion]) -> Tree:
    return {
        "name": [lesion.name for lesion in lesions],
        "patient": [lesion.patient for lesion in lesions],
        "listed": np.array([lesion.listed for lesion in lesions], np.uint8),
        "variables": [json.dumps(dict(lesion.variables), ensure_ascii=False) for lesion in lesions],
        "excluded": [lesion.excluded for lesion in lesions],
        "credit": [lesion.credit for lesion in lesions],
        "corrected": ["\n".join(sorted(lesion.corrected)) for lesion in lesions],
    }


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
    boxes: dict[str, tuple[Box, ...]] = {}
    for scanner, box in rows(tree["boxes"], "scanner box"):
        boxes[scanner] = (*boxes.get(scanner, ()), Box(*box))
    return Study(
        lesions=_unpack_lesions(tree["lesions"]),
        views=_unpack_views(tree["views"]),
        next_view_id=tree["next_view_id"],
        credits=tuple(tree["credits"]),
        boxes=boxes,
        mappings=dict(rows(tree["mappings"], "header mapping")),
        removed=tuple(tree.get("removed", ())),
        read_under=dict(rows(tree["read_under"], "view lesion")) if "read_under" in tree else {},
        undo=tuple(tree.get("undo", ())),
        redo=tuple(tree.get("redo", ())),
    )


def _unpack_lesions(tree: Tree) -> dict[str, Lesion]:
    if "variables" not in tree:  # Formats 1 and 2.
        earlier = rows(tree, "name patient listed")
        return {name: Lesion(name, patient, bool(listed)) for name, patient, listed in earlier}
    parsed = cache(json.loads)  # Many lesions share theirs.
    return {
        name: Lesion(
            name=name,
            patient=patient,
            listed=bool(listed),
            variables=parsed(variables),
            excluded=excluded,
            credit=credit,
            corrected=frozenset(filter(None, corrected.split("\n"))),
        )
        for name, patient, listed, variables, excluded, credit, corrected in rows(
            tree, " ".join(Lesion._fields)
        )
    }


def _unpack_views(tree: Tree) -> tuple[View, ...]:
    stamp = cache(Stamp)  # Most views share theirs.
    # Formats 1 and 2 lack these.
    tree = dict.fromkeys(["lossy", "reference_frame"], np.zeros_like(tree["id"])) | tree
    columns = {
        name: tree[name] if kind is str else tree[name].astype(kind).tolist() for name, kind in _PLAIN.items()
    } | {
        "centre": [pair(Point, point) for point in tree["centre"].tolist()],
        "spacing": [pair(Spacing, spacing) for spacing in tree["spacing_mm"].tolist()],
        "imported": [stamp(author, time) for author, time in rows(tree, "author time")],
        "signed_off": [stamp(by, at) if at else None for by, at in rows(tree, "signed_off_by signed_off_at")],
    }
    return tuple(map(View._make, zip(*(columns[name] for name in View._fields), strict=True)))


def pack_truth(truth: Mapping[str, Truth]) -> Tree:
    return {
        "lesion": list(truth),
        "pathology": [known.pathology.value for known in truth.values()],
        "age": np.array([known.age for known in truth.values()], np.float64),
        "histology": [known.histology for known in truth.values()],
        "verification": [known.verification for known in truth.values()],
    }


def unpack_truth(tree: Tree) -> dict[str, Truth]:
    return {
        lesion: Truth(Pathology(pathology), None if math.isnan(age) else age, *texts)
        for lesion, pathology, age, *texts in rows(tree, "lesion pathology age histology verification")
    }
