"""`study.h5` and `truth.h5`."""

import math
from collections.abc import Mapping

import numpy as np

from sonocadx.engine.storage.columns import pair, pairs, rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.records import Lesion, Pathology, Stamp, Study, Truth, View
from sonocadx.imaging.geometry import Point, Spacing


def pack_study(study: Study) -> Tree:
    lesions, views = study.lesions.values(), study.views
    return {
        "next_view_id": study.next_view_id,
        "credits": list(study.credits),
        "lesions": {
            "name": [lesion.name for lesion in lesions],
            "patient": [lesion.patient for lesion in lesions],
            "listed": np.array([lesion.listed for lesion in lesions], np.uint8),
        },
        "views": {
            "id": np.array([view.id for view in views], np.int64),
            "lesion": [view.lesion for view in views],
            "image": [view.image for view in views],
            "reference": [view.reference for view in views],
            "centre": pairs(view.centre for view in views),
            "spacing_mm": pairs(view.spacing for view in views),
            "simulated": np.array([view.simulated for view in views], np.uint8),
            "author": [view.imported.author for view in views],
            "time": [view.imported.time for view in views],
        },
    }


def unpack_study(tree: Tree) -> Study:
    lesions = {
        name: Lesion(name, patient, bool(listed))
        for name, patient, listed in rows(tree["lesions"], "name patient listed")
    }
    views = tuple(
        View(
            id_,
            lesion,
            image,
            mask,
            pair(Point, centre),
            pair(Spacing, spacing),
            bool(simulated),
            Stamp(*stamp),
        )
        for id_, lesion, image, mask, centre, spacing, simulated, *stamp in rows(
            tree["views"], "id lesion image reference centre spacing_mm simulated author time"
        )
    )
    return Study(lesions, views, tree["next_view_id"], tuple(tree["credits"]))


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
