"""Whether a project's lesions were outlined and measured as a frozen model's were, and which it has seen."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.sets import FEATURE_SETS, VERSION

NETWORK = "outline network"
UNKNOWN_OUTLINES = "The model was trained on a table, so how its lesions were outlined is not known."


def require_image_features(model: FrozenModel) -> None:
    if model.provenance.feature_version != VERSION:
        raise InputError(
            f"Model {model.digest} was trained on features that another version of sonocadx defined "
            "otherwise. Score images with that version, or freeze the model again."
        )
    if model.table.names != FEATURE_SETS[model.recipe.feature_set]:
        raise InputError(
            f"Model {model.digest} was trained on a table of features that sonocadx does not measure, so it "
            "can score only such a table."
        )


@cache
def network_digest() -> str:
    """Of the learned outline's weights, which a later version may change."""
    parts = sorted((files("sonocadx.resources") / "models").iterdir(), key=lambda part: part.name)
    weights = b"".join(part.read_bytes() for part in parts if part.name.endswith(".onnx"))
    return hashlib.sha256(weights).hexdigest()[:12]


def view_fingerprints(project: Project, views: Iterable[View]) -> list[str]:
    """Of the pixels as they came and, if a frame was picked or a box blanked, as they are exported."""
    found = []
    for view in views:
        found.append(view.fingerprint)
        if view.frames > 1 or project.study.boxes.get(view.scanner) or not view.fingerprint:
            found.append(fingerprint(project.scan(view).pixels))
    return list(filter(None, found))


def outline_counts(project: Project, cases: Iterable[str], keep_flagged: bool) -> dict[str, int]:
    """How many of these lesions' analysed views each method outlined."""
    views = (view for case in cases for view in project.study.views_of[case])
    methods = Counter(
        str(mark.method if (mark := project.mark(view)) else project.method)
        for view in views
        if project.centre(view) and (keep_flagged or not view.flagged)
    )
    return dict(methods.most_common())


def method_notes(model: FrozenModel, project: Project, cases: Iterable[str]) -> list[str]:
    """A note if these lesions were not outlined as the training lesions were."""
    theirs, ours = model.provenance.outlines, outline_counts(project, cases, model.recipe.keep_flagged)
    if not theirs:
        return [UNKNOWN_OUTLINES]
    if ours.keys() <= theirs.keys() and list(ours)[:1] in ([], list(theirs)[:1]):
        return []
    here, there = (", ".join(f"{name} {count:,}" for name, count in one.items()) for one in (ours, theirs))
    return [
        f"The outline methods differ, which shifts the features. Views here: {here}; in training: {there}."
    ]
