"""These checks tell whether new lesions were outlined and measured as a saved model's were."""

from collections import Counter
from collections.abc import Iterable, Mapping

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.sets import FEATURE_SETS, VERSION
from sonocadx.imaging.networks import weights_digest

NETWORK = "outline network"
EMBEDDING = "built-in model"


def require_image_features(model: FrozenModel) -> None:
    if model.provenance.feature_version != VERSION:
        raise InputError(
            f"Model {model.digest} was trained on features that another version of sonocadx defined "
            "otherwise. Score images with that version, or train the model again."
        )
    if EMBEDDING in model.provenance.versions and model.provenance.versions[EMBEDDING] != embedding_digest():
        raise InputError(
            f"Model {model.digest} takes its features from another version of the built-in model. "
            "Score images with that version of sonocadx, or train the model again."
        )
    if model.table.names != FEATURE_SETS[model.recipe.feature_set]:
        raise InputError(
            f"Model {model.digest} was trained on a table of features that sonocadx does not measure, so it "
            "can score only such a table."
        )


def network_digest() -> str:
    """Identify the learned outline's weights, which a later version may change."""
    return weights_digest("outline")


def embedding_digest() -> str:
    return weights_digest("opinion-member")


def outlined_by_other_network(model: FrozenModel) -> bool:
    return model.provenance.versions.get(NETWORK, network_digest()) != network_digest()


def view_fingerprints(project: Project, views: Iterable[View]) -> list[str]:
    """Hash the pixels as they came and, if a frame was picked or a box blanked, as they are exported."""
    found = []
    for view in views:
        found.append(view.fingerprint)
        if view.frames > 1 or project.study.boxes.get(view.scanner) or not view.fingerprint:
            found.append(fingerprint(project.scan(view).pixels))
    return list(filter(None, found))


def outline_counts(project: Project, cases: Iterable[str], keep_flagged: bool) -> dict[str, int]:
    """Count how many of these lesions' analysed views each method outlined."""
    views = (view for case in cases for view in project.study.views_of[case])
    methods = Counter(
        str(mark.method if (mark := project.mark(view)) else project.method)
        for view in views
        if project.centre(view) and (keep_flagged or not view.flagged)
    )
    return dict(methods.most_common())


def method_notes(model: FrozenModel, marks: Iterable[Mark]) -> list[str]:
    """Give a note if these outlines were not made as those of the training lesions were."""
    theirs = model.provenance.outlines
    ours = dict(Counter(str(mark.method) for mark in marks).most_common())
    if not theirs or not ours:
        return []
    notes = []
    if not ours.keys() <= theirs.keys() or next(iter(ours)) != next(iter(theirs)):
        notes.append(
            "The outline methods differ, which shifts the features. "
            f"Views here: {counted_methods(ours)}; in training: {counted_methods(theirs)}."
        )
    if Method.LEARNED in ours and outlined_by_other_network(model):
        notes.append(
            "The training lesions were outlined by another version of the network than new lesions are, "
            "which may shift the features."
        )
    return notes


def counted_methods(outlines: Mapping[str, int]) -> str:
    return ", ".join(f"{method} {count:,}" for method, count in outlines.items())
