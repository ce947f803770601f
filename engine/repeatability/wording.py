"""This module says in sentences what a repeatability run found, what it was of, and what it left out."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.core.wording import SIMULATED, count_of, listed
from sonocadx.engine.instability.tables import threshold_words
from sonocadx.engine.render.table import interval, percent
from sonocadx.engine.repeatability.results import ProtocolResults, Results
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.repeatability.tables import each_classifier, targets
from sonocadx.engine.results.subgroups import subset_words
from sonocadx.engine.study.features import IN_SAMPLE, SET_TITLES, flagged_warning
from sonocadx.engine.study.runs import (
    JOINED,
    PREDICTIONS,
    TABLE,
    Protocol,
    RunInfo,
    Settings,
    classifier_title,
    in_a_sentence,
)
from sonocadx.imaging.features.sets import FEATURE_SETS

_SET_WORDS = {"classic": "four features", "extended": "extended features", "deep": "deep features"}


def finding(protocol: ProtocolResults) -> str:
    """Say for how many lesions retraining changes the decision, and then how good the models are."""
    models, typed = retrainings(protocol), protocol.run.settings.thresholds
    shares: list[str] = []
    aucs: list[str] = []
    for name, model in models.items():
        share, title = model.overall.unstable_share, in_a_sentence(model.model)
        words = str(percent(share.value))
        if not shares:
            words += " of the lesions"
        if share.low < share.high:
            words += f" (95 % CI {100 * share.low:.0f} to {100 * share.high:.0f})"
        shares.append(f"{words} with {title}")
        auc = interval(protocol.classifiers[name].auc, 2)
        aucs.append(f"{auc} with {title}" if len(models) > 1 else auc)
    thresholds = dict.fromkeys(
        threshold_words(model) if name in typed else f"the threshold for {targets(protocol)[0]}"
        for name, model in models.items()
    )
    sentences = [
        f"Retraining changes the computer's decision for {listed(shares)}, at {listed(list(thresholds))}.",
        f"Its AUC is {listed(aucs)}.",
        *(note for note in protocol.run.info.notes if note.startswith(IN_SAMPLE)),
        flagged_warning(protocol.run.table.left_out, len(protocol.run.table.cases)),
    ]
    return " ".join(filter(None, sentences))


def headline(results: Results) -> str:
    """Say in one line what was analysed, and how."""
    run, table, settings = results.run, results.run.table, results.run.settings
    parts = [SIMULATED] if table.simulated else []
    cases = f"{count_of(len(table.cases), 'case')} ({table.malignant.sum():,} malignant)"
    if run.info.source == PREDICTIONS:
        parts.append(f"{cases} in {count_of(len(results.main.iterations), 'retraining')}")
    else:
        parts += [f"{cases} in {count_of(len(table.values), 'view')}", f"seed {settings.seed}"]
    if settings.by_patient:
        parts.append("whole patients drawn")
    if settings.training_prevalence:
        parts.append(f"training prevalence {100 * settings.training_prevalence:g} %")
    if settings.select:
        parts.append(f"{count_of(settings.select, 'feature')} chosen in each training set")
    if run.info.outline_methods:
        parts.append(f"outlines: {', '.join(run.info.outline_methods)}")
    return " · ".join([*parts, table.left_out_sentence().rstrip(".") or "no case left out"])


def features_in_words(feature_set: str, inputs: Sequence[str] = ("image",)) -> str:
    image = SET_TITLES.get(feature_set, feature_set).lower()
    if "features" not in image:
        image = f"features {image}"
    return listed([image if name == "image" else name for name in inputs])


def feature_set_words(names: Sequence[str]) -> str:
    """Name a set of features from the names of its members, or else count them."""
    known = (words for name, words in _SET_WORDS.items() if FEATURE_SETS[name] == tuple(names))
    return next(known, count_of(len(names), "feature"))


def protocol_in_words(protocol: Protocol) -> str:
    return f"{protocol.n:,} lesions, retrained {protocol.iterations:,} times"


def about(info: RunInfo, settings: Settings) -> str:
    """Tell a run from the others, in one line."""
    if info.source == PREDICTIONS:
        parts = [f"predictions in {settings.predictions}"]
    else:
        brought = {TABLE: "from a table", JOINED: f"features from {settings.features or 'Python'}"}
        features = brought.get(info.source) or features_in_words(settings.feature_set, settings.inputs)
        parts = [features, listed([classifier_title(name) for name in settings.classifiers])]
    parts += [*subset_words(settings.where, settings.by), protocol_in_words(max(settings.protocols))]
    if settings.select:
        parts.append(f"keeping {settings.select}")
    if info.source != PREDICTIONS:
        parts.append(f"seed {settings.seed}")
    return " · ".join(filter(None, parts))


def notes(results: Results) -> list[str]:
    """Give the run's own notes, then the reason for each thing that is undefined."""
    found = list(results.run.info.notes)
    for protocol, name, classifier in each_classifier(results) if results.complete else ():
        where = f"{name}, {protocol.protocol}"
        if failed := int(np.isnan(classifier.aucs).sum()):
            found.append(
                f"{where}: {count_of(failed, 'iteration')} with no AUC, as a class was missing from the test "
                "set or the covariance was singular."
            )
        if untested := int((classifier.tests < 2).sum()):
            found.append(
                f"{where}: {count_of(untested, 'case')} with no σ, having been tested fewer than twice."
            )
        if classifier.output_range == 0:
            found.append(f"{where}: σ / r is undefined, as the cases all score alike.")
    if results.run.tallies:
        found.append("This run was too large to keep each output, so MAPE and σ of a risk are approximate.")
    return found
