"""`features/clicks.h5` keeps what each view's repeated clicks gave. It can be deleted without loss."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.sets import FEATURE_SETS, VERSION
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.networks import weights_digest


class CachedClicks(NamedTuple):
    key: str
    numbers: Floats
    """These are each click's features, and then the Dice of each pair of outlines."""


def clicks_key(view: View, points: Sequence[Point], method: Method, feature_set: str) -> str:
    """Hash everything that the outlines and their features depend on."""
    networks = weights_digest("outline"), weights_digest("opinion-member") if feature_set == "deep" else ""
    inputs = VERSION, networks, method, FEATURE_SETS[feature_set], view.image, view.frame, view.spacing
    return hashlib.sha256(json.dumps([inputs, np.array(points, float).tolist()]).encode()).hexdigest()


def read_clicks(project: Project) -> dict[int, CachedClicks]:
    """Give each view's entry by its id, or nothing if the file is missing or damaged."""
    try:
        tree = read_tree(_path(project))
    except (FileNotFoundError, InputError):
        return {}
    entries = map(CachedClicks, tree["key"], np.split(tree["numbers"], tree["end"][:-1]))
    return dict(zip(tree["view"].tolist(), entries, strict=True))


def write_clicks(project: Project, cached: Mapping[int, CachedClicks]) -> None:
    project.require_writable()
    numbers = [entry.numbers for entry in cached.values()]
    tree = {
        "view": np.array(list(cached), np.int64),
        "key": [entry.key for entry in cached.values()],
        "end": np.cumsum([len(part) for part in numbers]),
        "numbers": np.concatenate(numbers),
    }
    write_tree(_path(project), tree)


def forget_clicks(project: Project) -> None:
    _path(project).unlink(missing_ok=True)


def _path(project: Project) -> Path:
    return project.path / "features" / "clicks.h5"
