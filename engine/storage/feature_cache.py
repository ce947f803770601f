"""`features/<set>.h5` keeps measurements only to save time. It can be deleted without loss."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.sets import FEATURE_SETS, VERSION
from sonocadx.imaging.networks import weights_digest

Values = tuple[float, ...]


def cache_key(view: View, mark: Mark, feature_set: str) -> str:
    """Hash everything that a measurement depends on."""
    version = weights_digest("opinion-member") if feature_set == "deep" else VERSION
    heading = json.dumps([version, FEATURE_SETS[feature_set], view.image, view.frame, view.spacing])
    return hashlib.sha256(heading.encode() + mark.runs.astype("<i4").tobytes()).hexdigest()


def read_cache(project: Project, feature_set: str) -> dict[str, Values]:
    """Give nothing if the file is missing or damaged: the views are then measured again."""
    try:
        tree = read_tree(_path(project, feature_set))
    except (FileNotFoundError, InputError):
        return {}
    return dict(zip(tree["key"], map(tuple, tree["values"].tolist()), strict=True))


def write_cache(project: Project, feature_set: str, values: Mapping[str, Values]) -> None:
    project.require_writable()
    rows = np.array(list(values.values()), np.float64).reshape(-1, len(FEATURE_SETS[feature_set]))
    write_tree(
        _path(project, feature_set),
        {"names": list(FEATURE_SETS[feature_set]), "key": list(values), "values": rows},
    )


def prune_caches(project: Project) -> None:
    """Drop what was measured of images and outlines that the project no longer has."""
    views = [view for view in project.study.views if not project.mark_is_damaged(view)]
    marks = {view: mark for view in views if (mark := project.mark(view))}
    for feature_set in FEATURE_SETS:
        if stored := read_cache(project, feature_set):
            keys = (cache_key(view, mark, feature_set) for view, mark in marks.items())
            try:
                write_cache(project, feature_set, {key: stored[key] for key in keys if key in stored})
            except OSError:
                _path(project, feature_set).unlink()


def _path(project: Project, feature_set: str) -> Path:
    return project.path / "features" / f"{feature_set}.h5"
