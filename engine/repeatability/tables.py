"""This module sets a repeatability run out in tables."""

from collections.abc import Iterator

import numpy as np

from sonocadx.engine.instability.tables import instability_table, least_stable_table
from sonocadx.engine.render.table import TextTable, interval, number, percent, whole
from sonocadx.engine.repeatability.results import ClassifierResults, Operating, ProtocolResults, Results
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.repeatability.subgroups import breakdown
from sonocadx.engine.results.subgroups import subgroup_table
from sonocadx.engine.study.runs import PREDICTIONS, classifier_title

_SAMPLE = ("n", "I")
_MOST_FEATURES = 64


def all_tables(results: Results) -> list[TextTable]:
    """List the two main tables first."""
    models = list(retrainings(results.main).values())
    by_subgroup = breakdown(results)
    return [
        auc_table(results),
        instability_table(models),
        *([subgroup_table(by_subgroup)] if by_subgroup else []),
        *map(least_stable_table, models),
        *detail_tables(results, results.main),
        *(operating_table(protocol) for protocol in results.protocols if protocol is not results.main),
    ]


def detail_tables(results: Results, protocol: ProtocolResults) -> list[TextTable]:
    return [
        *difference_tables(protocol),
        *selection_tables(results),
        sigma_table(results),
        threshold_table(results),
        operating_table(protocol),
        best_table(protocol),
        protocol_table(results),
    ]


def each_classifier(results: Results) -> Iterator[tuple[ProtocolResults, str, ClassifierResults]]:
    for name in results.run.settings.classifiers:
        for protocol in results.protocols:
            yield protocol, classifier_title(name), protocol.classifiers[name]


def _sample(protocol: ProtocolResults) -> list[str]:
    done, planned = len(protocol.iterations), protocol.protocol.iterations
    return [whole(protocol.protocol.n), whole(planned) if done == planned else f"{done:,} of {planned:,}"]


def targets(results: Results | ProtocolResults) -> tuple[str, str]:
    settings = results.run.settings
    return f"{100 * settings.sensitivity:g} % sensitivity", f"{100 * settings.specificity:g} % specificity"


def protocol_table(results: Results) -> TextTable:
    cases = len(results.run.table.cases)
    rows = [
        [*_sample(protocol), number(protocol.iterations.test_sizes.sum() / cases, 1)]
        for protocol in results.protocols
    ]
    return TextTable("Protocols", ("Sample size n", "Iterations I", "Mean tests of each case"), rows)


def auc_table(results: Results) -> TextTable:
    title, note = "Area under the ROC curve", "Mean and 95 % interval over I retrainings on n lesions."
    if results.run.info.source == PREDICTIONS:
        rows = [
            [name, *_sample(protocol), interval(found.auc)]
            for protocol, name, found in each_classifier(results)
        ]
        return TextTable(title, ("Classifier", *_SAMPLE, "Test AUC"), rows, note)
    rows = [
        [name, *_sample(protocol), interval(found.auc), interval(found.test_aucs)]
        for protocol, name, found in each_classifier(results)
    ]
    note += " The .632+ AUC cannot fall below 0.5, so only the plain test AUC is a test against chance."
    return TextTable(title, ("Classifier", *_SAMPLE, ".632+ AUC", "Test AUC"), rows, note)


def difference_tables(protocol: ProtocolResults) -> list[TextTable]:
    """There is one if there are several classifiers."""
    rows = [
        [" − ".join(map(classifier_title, pair)), interval(found)]
        for pair, found in protocol.differences.items()
    ]
    title, note = f"Paired differences in .632+ AUC, {protocol.protocol}", "Mean and 95 % interval."
    return [TextTable(title, ("Classifiers", "Difference"), rows, note)] if rows else []


def selection_tables(results: Results) -> list[TextTable]:
    """There is one if each training set chose its own features."""
    if not (chosen := results.main.iterations.chosen).size:
        return []
    parts = [protocol.iterations for protocol in results.protocols]
    rows = [
        [results.run.table.names[feature], *(percent(part.chosen[feature] / len(part)) for part in parts)]
        for feature in np.argsort(-chosen, kind="stable")[:_MOST_FEATURES]
    ]
    header = ("Feature", *(str(protocol.protocol) for protocol in results.protocols))
    note = "The share of training sets that chose each feature."
    if len(rows) < len(chosen):
        note += f" These are the {len(rows)} that were chosen most often, of {len(chosen):,}."
    return [TextTable("Features chosen", header, rows, note)]


def sigma_table(results: Results) -> TextTable:
    rows = [
        [
            name,
            *_sample(protocol),
            number(found.output_range),
            interval(found.mean_sigma_interval(results.run.table.patients)),
            number(found.sd_sigma),
            number(float(found.in_range_units(found.mean_sigma))),
            number(found.sigma_ratio, 2),
        ]
        for protocol, name, found in each_classifier(results)
    ]
    header = ("Classifier", *_SAMPLE, "Range r", "Mean σ", "SD of σ", "Mean σ / r", "Ratio")
    note = (
        "σ is the SD of a case's test outputs, in the classifier's own units. Its interval resamples "
        f"patients. r and the ratio of mean σ refer to {results.main.protocol}."
    )
    return TextTable("Overall repeatability", header, rows, note)


def best_table(protocol: ProtocolResults) -> TextTable:
    rows = [
        [classifier_title(name), number(found.best_output), *_operating(found.at_best)]
        for name, found in protocol.classifiers.items()
    ]
    header = ("Classifier", "Output", "Sensitivity, %", "Specificity, %")
    note = "At the middle of the profile's block with the least mean σ. Median and 95 % interval."
    return TextTable(f"Where repeatability is best, {protocol.protocol}", header, rows, note)


def _operating(held: Operating) -> list[str]:
    return [interval(estimate, 0, 100) for estimate in (held.sensitivity, held.specificity)]


def threshold_table(results: Results) -> TextTable:
    rows = [
        [
            name,
            *_sample(protocol),
            interval(found.at_sensitivity.threshold),
            interval(found.at_specificity.threshold),
        ]
        for protocol, name, found in each_classifier(results)
    ]
    note = "Median and 95 % interval. An output at or above the threshold is positive."
    header = ("Classifier", *_SAMPLE, *targets(results))
    return TextTable("Thresholds at constant sensitivity or specificity", header, rows, note)


def operating_table(protocol: ProtocolResults) -> TextTable:
    rows = [
        [classifier_title(name), aim, *_operating(target.held)]
        for name, found in protocol.classifiers.items()
        for aim, target in zip(targets(protocol), (found.at_sensitivity, found.at_specificity), strict=True)
    ]
    header = ("Classifier", "Threshold for", "Sensitivity, %", "Specificity, %")
    note = "Each target's median threshold, applied in every iteration. Median and 95 % interval."
    return TextTable(f"Results at a constant threshold, {protocol.protocol}", header, rows, note)
