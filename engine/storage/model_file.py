"""A saved model is one sealed file. It comes from elsewhere, so nothing in it is taken on trust."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.places import free_path
from sonocadx.engine.storage.hdf5 import Tree, read_foreign_tree, write_tree
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import (
    MAX_CELLS,
    MAX_MEMBERS,
    FrozenModel,
    Provenance,
    Recalibration,
    Recipe,
    Thresholds,
)
from sonocadx.engine.study.marks import AUTOMATIC
from sonocadx.engine.study.records import Stamp
from sonocadx.imaging.scan import Pixels

SUFFIX = ".sonomodel"
MODEL_FORMAT = 1
MAX_BYTES = 200_000_000
_SIGNATURE_SIDE = 64
_KIND = "sonocadx frozen model"
# A kind of its own, so that a release which cannot apply a recalibration refuses the file.
_RECALIBRATED_KIND = "sonocadx recalibrated model"
_LARGEST = 1e120


class ModelFile(NamedTuple):
    frozen: FrozenModel | None
    """A recalibration of the built-in model has none."""
    recalibration: Recalibration | None


def check_target(path: Path) -> None:
    """Refuse a bad name before the training, so that it is not in vain."""
    if path.suffix != SUFFIX:
        raise InputError(f"{path}: the name of a model file must end in {SUFFIX}.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: {'this is a folder' if path.is_dir() else 'there is no such folder'}.")


def models_beside(project: Path) -> list[Path]:
    """List the model files in the project's folder, the newest first."""
    found = (path for path in project.resolve().parent.glob(f"*{SUFFIX}") if path.is_file())
    return sorted(found, key=lambda path: -path.stat().st_mtime_ns)


def free_name(project: Path, ending: str = "") -> Path:
    """Name the next model beside a project."""
    return free_path(project.resolve().parent, project.stem + ending, SUFFIX)


def write_model(path: Path, model: FrozenModel | None, recalibration: Recalibration | None = None) -> None:
    tree: Tree = {"kind": _RECALIBRATED_KIND if recalibration else _KIND, "model_format": MODEL_FORMAT}
    if model:
        tree |= _pack(model)
    if recalibration:
        tree["recalibration"] = [json.dumps(asdict(recalibration))]
    write_tree(path, tree, compress=True)


def _pack(model: FrozenModel) -> Tree:
    table = model.table
    return {
        "recipe": json.dumps(asdict(model.recipe)),
        "provenance": json.dumps(model.provenance._asdict()),
        "left_out": json.dumps(table.left_out),
        "simulated": int(table.simulated),
        "features": list(table.names),
        "cases": list(table.cases),
        "fingerprints": list(model.pixels),
        "fingerprint_cases": np.array(list(model.pixels.values()), np.int64),
        "signed": list(model.signatures),
        "signatures": np.array(list(model.signatures.values()), np.uint8).ravel(),
        "malignant": table.malignant.astype(np.uint8),
        "starts": table.starts,
        "values": table.values,
        "weights": model.weights,
        "drawn": model.drawn.astype(np.uint8),
        "usage": model.usage,
        "thresholds": np.array(model.thresholds),
    }


def read_model_file(path: Path) -> ModelFile:
    if not path.is_file():
        cause = "this is not a model file" if path.exists() else "there is no such model file"
        raise InputError(
            f"{path}: {cause}. 'sonocadx freeze' and the Saved models page make one, "
            "and the word 'builtin' names the model that comes with sonocadx."
        )
    try:
        tree = read_foreign_tree(path, MAX_BYTES)
    except DamagedError:
        raise InputError(f"{path}: this is not a model file, or it is damaged. Get another copy.") from None
    try:
        _require(tree.get("kind") in (_KIND, _RECALIBRATED_KIND), "it holds something else")
        if tree["model_format"] <= MODEL_FORMAT:
            if tree["kind"] == _KIND:
                return ModelFile(_unpack(tree), None)
            return ModelFile(_unpack(tree) if "recipe" in tree else None, _recalibration(tree))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, RecursionError) as error:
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
    _require(isinstance(items, list) and all(isinstance(item, str) for item in items), "a name is not text")
    return tuple(items)


def _counts(items: Any) -> dict[str, int]:
    _require(all(isinstance(count, int) for count in items.values()), "a count is not a whole number")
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
    width = 2 * features + 1
    if recipe.classifier == "bnn":
        from sonocadx.engine.classifiers.bnn import HIDDEN  # The built-in model needs no numba.

        width += HIDDEN * (features + 2)
    places = _array(tree, "fingerprint_cases", np.int64, len(fingerprints))
    _require(((places >= 0) & (places < len(cases))).all(), "an image belongs to no lesion")
    usage = _array(tree, "usage", np.float64, features)
    _require(usage.any() and (usage >= 0).all(), "it uses no feature")
    table = FeatureTable(
        names=names,
        cases=cases,
        patients=("",) * len(cases),
        malignant=malignant,
        starts=starts,
        values=values,
        left_out=_counts(json.loads(tree["left_out"])),
        simulated=bool(tree["simulated"]),
    )
    return FrozenModel(
        recipe=recipe,
        provenance=_provenance(Provenance(**json.loads(tree["provenance"]))),
        table=table,
        pixels=dict(zip(fingerprints, places.tolist(), strict=True)),
        weights=_array(tree, "weights", np.float64, members, width),
        drawn=_array(tree, "drawn", np.uint8, members, len(cases)) > 0,
        usage=usage,
        thresholds=Thresholds(*_array(tree, "thresholds", np.float64, 2).tolist()),
        signatures=_signatures(tree, fingerprints),
    )


def _signatures(tree: Tree, fingerprints: Sequence[str]) -> dict[str, Pixels]:
    """A file of release 0.1.0 has none."""
    if "signed" not in tree:
        return {}
    signed, pixels = _texts(tree["signed"]), tree["signatures"]
    _require(set(signed) <= set(fingerprints), "a signature belongs to no image")
    _require(pixels.dtype == np.uint8, "'signatures' has the wrong type")
    return dict(zip(signed, pixels.reshape(len(signed), _SIGNATURE_SIDE, _SIGNATURE_SIDE), strict=True))


def _stamp(items: Any) -> Stamp:
    stamp = Stamp(*_texts(items))
    _require(1970 < datetime.fromisoformat(stamp.time).year < 3000, "its date is not a real one")
    return stamp


def _recalibration(tree: Tree) -> Recalibration:
    given = Recalibration(**json.loads(tree["recalibration"][0]))
    shares = (
        given.target_sensitivity,
        given.target_specificity,
        given.auc,
        given.sensitivity,
        given.specificity,
    )
    _require(all(0 <= share <= 1 for share in shares), "a share is not between 0 and 1")
    numbers = given.intercept, given.slope, *given.thresholds
    _require(all(abs(number) < _LARGEST for number in numbers), "a value is not a usable number")
    _require(given.slope > 0 and 0 < given.malignant < given.lesions, "its recalibration is impossible")
    return replace(
        given,
        thresholds=Thresholds(*given.thresholds),
        stamp=_stamp(given.stamp),
        fingerprints=_texts(given.fingerprints),
    )


def _provenance(given: Provenance) -> Provenance:
    _require(given.method in AUTOMATIC, "its outline method is not known")
    _require(isinstance(given.feature_version, int), "the version of its features is not a number")
    _texts([given.inputs_hash, *given.versions.values()])
    return given._replace(
        stamp=_stamp(given.stamp), outlines=_counts(given.outlines), credits=_texts(given.credits)
    )
