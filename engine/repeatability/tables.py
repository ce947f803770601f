"""The repeatability study's tables, numbered as in the paper."""

from collections.abc import Iterator

import numpy as np

from sonocadx.engine.core.wording import SIMULATED, count_of
from sonocadx.engine.render.table import TextTable, interval, number, percent
from sonocadx.engine.repeatability.results import ClassifierResults, Operating, ProtocolResults, Results
from sonocadx.engine.study.runs import RunInfo, Settings, classifier_title

_SAMPLE = ("n", "I")


def headline(results: Results) -> str:
    run, table = results.run, results.run.table
    cases = f"{count_of(len(table.cases), 'case')} ({table.malignant.sum()} malignant)"
    parts = [
        SIMULATED * table.simulated,
        f"{cases} in {count_of(len(table.values), 'view')}",
        f"seed {run.settings.seed}",
        "whole patients drawn" * run.settings.by_patient,
        f"training prevalence {100 * share:g} %" if (share := run.settings.training_prevalence) else "",
        f"{count_of(run.settings.select, 'feature')} chosen in each training set"
        if run.settings.select
        else "",
        f"outlines: {', '.join(run.info.outline_methods)}" if run.info.outline_methods else "",
        table.left_out_sentence().rstrip(".") or "no case left out",
    ]
    return " · ".join(filter(None, parts))


def run_title(heading: tuple[RunInfo, Settings] | None) -> str:
    if heading is None:
        return "A damaged run"
    info, settings = heading
    classifiers = ", ".join(classifier_title(name) for name in settings.classifiers)
    sizes = " ".join(f"{n}:{iterations}" for n, iterations in settings.protocols)
    source = ", a table" * (info.source == "table")
    return f"{info.stamp}\n{classifiers}, seed {settings.seed}{source}\n{sizes}"


def notes(results: Results) -> list[str]:
    """The run's own notes, then the reason for each thing that is undefined."""
    found = list(results.run.info.notes)
    for one, name, classifier in _each(results) if results.complete else ():
        causes = {
            "no AUC, as a class was missing from the test set or the covariance was singular": (
                np.isnan(classifier.aucs).sum(),
                "iteration",
            ),
            "no σ, having been tested fewer than twice": ((classifier.tests < 2).sum(), "case"),
        }
        found += [
            f"{name}, {one.protocol}: {count_of(count, noun)} with {cause}."
            for cause, (count, noun) in causes.items()
            if count
        ]
        if classifier.output_range == 0:
            found.append(f"{name}, {one.protocol}: σ / r is undefined, as the cases all score alike.")
    return found


def _each(results: Results) -> Iterator[tuple[ProtocolResults, str, ClassifierResults]]:
    for name in results.run.settings.classifiers:
        for one in results.protocols:
            yield one, classifier_title(name), one.classifiers[name]


def _sample(one: ProtocolResults) -> list[str]:
    done, planned = len(one.iterations), one.protocol.iterations
    return [str(one.protocol.n), str(planned) if done == planned else f"{done} of {planned}"]


def targets(results: Results) -> tuple[str, str]:
    settings = results.run.settings
    return f"{100 * settings.sensitivity:g} % sensitivity", f"{100 * settings.specificity:g} % specificity"


def protocol_table(results: Results) -> TextTable:
    cases = len(results.run.table.cases)
    rows = [[*_sample(one), number(one.iterations.test_sizes.sum() / cases, 1)] for one in results.protocols]
    return TextTable("Table 1. Protocols", ("Sample size n", "Iterations I", "Mean tests of each case"), rows)


def auc_table(results: Results) -> TextTable:
    names = [classifier_title(name) for name in results.run.settings.classifiers]
    title = "Table 3. Area under the ROC curve, .632+"
    if len(names) > 2:
        rows = [[name, *_sample(one), interval(c.auc), number(c.test_auc)] for one, name, c in _each(results)]
        note = "Mean and 95 % interval. Test AUC: the plain mean of the test sets."
        return TextTable(title, ("Classifier", *_SAMPLE, ".632+ AUC", "Test AUC"), rows, note)
    paired = len(names) > 1
    header = [*_SAMPLE, *names, *[" − ".join(names)] * paired, "Test AUC"]
    rows = [
        [
            *_sample(one),
            *(interval(classifier.auc) for classifier in one.classifiers.values()),
            *[interval(one.difference)] * paired,
            ", ".join(number(classifier.test_auc) for classifier in one.classifiers.values()),
        ]
        for one in results.protocols
    ]
    note = f"Mean and 95 % interval. Test AUC: the plain mean of the test sets ({', '.join(names)})."
    return TextTable(title, header, rows, note)


def difference_tables(one: ProtocolResults) -> list[TextTable]:
    """For three or more classifiers. The difference of two is in Table 3."""
    rows = [
        [" − ".join(map(classifier_title, pair)), interval(found)] for pair, found in one.differences.items()
    ]
    title, note = f"Paired differences in .632+ AUC, {one.protocol}", "Mean and 95 % interval."
    return [TextTable(title, ("Classifiers", "Difference"), rows, note)] if len(rows) > 1 else []


def selection_tables(results: Results) -> list[TextTable]:
    """If each training set chose its own features."""
    if not (reference := results.protocols[results.reference].iterations.chosen).size:
        return []
    rows = [
        [
            results.run.table.names[feature],
            *(percent(one.iterations.chosen[feature] / len(one.iterations)) for one in results.protocols),
        ]
        for feature in np.argsort(-reference, kind="stable")
    ]
    header = ("Feature", *(str(one.protocol) for one in results.protocols))
    return [TextTable("Features chosen", header, rows, "The share of training sets that chose each feature.")]


def sigma_table(results: Results) -> TextTable:
    rows = [
        [
            name,
            *_sample(one),
            *map(number, (c.output_range, c.mean_sigma, c.sd_sigma, float(c.in_range_units(c.mean_sigma)))),
            number(c.sigma_ratio, 2),
        ]
        for one, name, c in _each(results)
    ]
    header = ("Classifier", *_SAMPLE, "Range r", "Mean σ", "SD of σ", "Mean σ / r", "Ratio")
    reference = results.protocols[results.reference].protocol
    note = f"σ is the SD of a case's test outputs. r and the ratio of mean σ refer to {reference}."
    return TextTable("Overall repeatability", header, rows, note)


def best_table(one: ProtocolResults) -> TextTable:
    rows = [
        [classifier_title(name), number(c.best_output), *_operating(c.at_best)]
        for name, c in one.classifiers.items()
    ]
    header = ("Classifier", "Output", "Sensitivity, %", "Specificity, %")
    note = "At the middle of the profile's block with the least mean σ. Median and 95 % interval."
    return TextTable(f"Where repeatability is best, {one.protocol}", header, rows, note)


def _operating(held: Operating) -> list[str]:
    return [interval(estimate, 0, 100) for estimate in (held.sensitivity, held.specificity)]


def threshold_table(results: Results) -> TextTable:
    rows = [
        [name, *_sample(one), interval(c.at_sensitivity.threshold), interval(c.at_specificity.threshold)]
        for one, name, c in _each(results)
    ]
    note = "Median and 95 % interval. An output at or above the threshold is positive."
    header = ("Classifier", *_SAMPLE, *targets(results))
    return TextTable("Table 4. Thresholds at constant sensitivity or specificity", header, rows, note)


def operating_table(results: Results, one: ProtocolResults) -> TextTable:
    rows = [
        [classifier_title(name), aim, *_operating(held)]
        for name, c in one.classifiers.items()
        for aim, held in zip(targets(results), (c.at_sensitivity.held, c.at_specificity.held), strict=True)
    ]
    header = ("Classifier", "Threshold for", "Sensitivity, %", "Specificity, %")
    note = "Table 4's median threshold, applied in every iteration. Median and 95 % interval."
    return TextTable(f"Table 5. Results at a constant threshold, {one.protocol}", header, rows, note)


def unstable_table(results: Results, name: str, most: int = 5) -> TextTable:
    one, table = results.protocols[results.reference], results.run.table
    c = one.classifiers[name]
    rows = [
        [table.cases[i], table.label(i), number(c.mean[i]), number(c.sigma[i]), percent(c.crossing[i])]
        for i in np.argsort(-c.sigma, kind="stable")[:most]
    ]
    threshold = number(c.decision_threshold)
    note = f"Crosses: the share of tests on the rarer side of the decision threshold, {threshold}."
    title = f"Least repeatable cases, {classifier_title(name)}, {one.protocol}"
    return TextTable(title, ("Case", "Pathology", "Mean", "σ", "Crosses"), rows, note)


def all_tables(results: Results) -> list[TextTable]:
    return [
        protocol_table(results),
        auc_table(results),
        *difference_tables(results.protocols[results.reference]),
        *selection_tables(results),
        sigma_table(results),
        threshold_table(results),
        best_table(results.protocols[results.reference]),
        *(operating_table(results, one) for one in results.protocols),
        *(unstable_table(results, name) for name in results.run.settings.classifiers),
    ]
