"""A frozen model as one sealed file. It comes from elsewhere, so nothing in it is taken on trust."""

import json
import re
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sonocadx.engine.classifiers.bnn import HIDDEN
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.places import free_path
from sonocadx.engine.storage.hdf5 import Tree, read_foreign_tree, write_tree
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import MAX_CELLS, MAX_MEMBERS, FrozenModel, Provenance, Recipe, Thresholds
from sonocadx.engine.study.marks import AUTOMATIC
from sonocadx.engine.study.records import Stamp

SUFFIX = ".sonomodel"
MODEL_FORMAT = 1
MAX_BYTES = 200_000_000
_KIND = "sonocadx frozen model"
_LARGEST = 1e120


def check_target(path: Path) -> None:
    """Before the training, so that it is not in vain."""
    if path.suffix != SUFFIX:
        raise InputError(f"{path}: the name of a model file must end in {SUFFIX}.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: {'this is a folder' if path.is_dir() else 'there is no such folder'}.")


def models_beside(project: Path) -> list[Path]:
    """Those that are named after it, the newest first."""
    named = re.compile(rf"{re.escape(project.stem)}( \d+)?{re.escape(SUFFIX)}")
    found = (one for one in project.resolve().parent.glob(f"*{SUFFIX}") if named.fullmatch(one.name))
    return sorted(filter(Path.is_file, found), key=lambda one: -one.stat().st_mtime_ns)


def free_name(project: Path) -> Path:
    """For the next model beside a project."""
    return free_path(project.resolve().parent, project.stem, SUFFIX)


def write_model(path: Path, model: FrozenModel) -> None:
    table = model.table
    tree = {
        "kind": _KIND,
        "model_format": MODEL_FORMAT,
        "recipe": json.dumps(asdict(model.recipe)),
        "provenance": json.dumps(model.provenance._asdict()),
        "left_out": json.dumps(table.left_out),
        "simulated": int(table.simulated),
        "features": list(table.names),
        "cases": list(table.cases),
        "fingerprints": list(model.pixels),
        "fingerprint_cases": np.array(list(model.pixels.values()), np.int64),
        "malignant": table.malignant.astype(np.uint8),
        "starts": table.starts,
        "values": table.values,
        "weights": model.weights,
        "drawn": model.drawn.astype(np.uint8),
        "usage": model.usage,
        "thresholds": np.array(model.thresholds),
    }
    write_tree(path, tree, compress=True)


def read_model(path: Path) -> FrozenModel:
    if not path.is_file():
        cause = "this is not a model file" if path.exists() else "there is no such model file"
        raise InputError(f"{path}: {cause}. 'sonocadx freeze' and the Second opinion page make one.")
    try:
        tree = read_foreign_tree(path, MAX_BYTES)
    except DamagedError:
        raise InputError(f"{path}: this is not a model file, or it is damaged. Get another copy.") from None
    try:
        _require(tree.get("kind") == _KIND, "it holds something else")
        if tree["model_format"] <= MODEL_FORMAT:
            return _unpack(tree)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path}: this is not a sound model file ({cause}).") from None
    raise InputError(f"{path}: a newer sonocadx made this model. Update sonocadx to use it.")


def _require(sound: object, cause: str) -> None:
    if not sound:
        raise ValueError(cause)


def _array(tree: Tree, name: str, kind: type, *shape: int) -> Any:
    array = tree[name]
    _require(array.dtype == kind and array.shape == shape, f"'{name}' has the wrong type or size")
    _require((np.abs(array) < _LARGEST).all(), f"'{name}' holds a value that is not a usable number")
    return array


def _texts(items: Any) -> tuple[str, ...]:
    _require(isinstance(items, list) and all(isinstance(one, str) for one in items), "a name is not text")
    return tuple(items)


def _counts(items: Any) -> dict[str, int]:
    _require(all(isinstance(one, int) for one in items.values()), "a count is not a whole number")
    return dict(items)


def _unpack(tree: Tree) -> FrozenModel:
    recipe = Recipe(**json.loads(tree["recipe"]))
    names, cases, fingerprints = (_texts(tree[name]) for name in ("features", "cases", "fingerprints"))
    malignant = _array(tree, "malignant", np.uint8, len(cases)) > 0
    starts = _array(tree, "starts", np.int64, len(cases) + 1)
    _require(names and 0 < malignant.sum() < len(cases), "it lacks features, or one of the classes")
    _require(starts[0] == 0 and (np.diff(starts) > 0).all(), "a lesion has no view")
    values = _array(tree, "values", np.float64, starts[-1], len(names))
    _require(values.std(axis=0).all(), "a feature is constant")
    members, features = len(tree["weights"]), len(names)
    _require(0 < members <= MAX_MEMBERS and members * len(values) <= MAX_CELLS, "it has too many members")
    # The compiled scoring does not check its bounds.
    width = 2 * features + 1 + HIDDEN * (features + 2) * (recipe.classifier == "bnn")
    places = _array(tree, "fingerprint_cases", np.int64, len(fingerprints))
    _require(((places >= 0) & (places < len(cases))).all(), "an image belongs to no lesion")
    usage = _array(tree, "usage", np.float64, features)
    _require(usage.any() and (usage >= 0).all(), "it uses no feature")
    left_out, simulated = _counts(json.loads(tree["left_out"])), bool(tree["simulated"])
    return FrozenModel(
        recipe,
        _provenance(Provenance(**json.loads(tree["provenance"]))),
        FeatureTable(names, cases, ("",) * len(cases), malignant, starts, values, left_out, simulated),
        dict(zip(fingerprints, places.tolist(), strict=True)),
        _array(tree, "weights", np.float64, members, width),
        _array(tree, "drawn", np.uint8, members, len(cases)) > 0,
        usage,
        Thresholds(*_array(tree, "thresholds", np.float64, 2).tolist()),
    )


def _provenance(given: Provenance) -> Provenance:
    stamp = Stamp(*_texts(given.stamp))
    _require(1970 < datetime.fromisoformat(stamp.time).year < 3000, "its date is not a real one")
    _require(given.method in AUTOMATIC, "its outline method is not known")
    _require(isinstance(given.feature_version, int), "the version of its features is not a number")
    _texts([given.inputs_hash, *given.versions.values()])
    return given._replace(stamp=stamp, outlines=_counts(given.outlines), credits=_texts(given.credits))
