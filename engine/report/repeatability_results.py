"""The repeatability study's results, in the order of its paper."""

from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.table import TextTable, interval, number, percent
from sonocadx.engine.repeatability import figures, tables, wording
from sonocadx.engine.repeatability.results import ProtocolResults, Results
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.report.blocks import Draft, Heading, Paragraph
from sonocadx.engine.study.runs import classifier_title

_CASES_PRINTED = 12


def summary(results: Results) -> str:
    return f"{_accuracy(one := results.protocols[results.reference])} {_repeatability(one)}"


def write_results(draft: Draft, results: Results, why_stale: str) -> None:
    one, run = results.protocols[results.reference], results.run
    chosen = [
        tables.auc_table(results),
        tables.sigma_table(results),
        tables.best_table(one),
        tables.threshold_table(results),
        tables.operating_table(one),
    ]
    extra = [*tables.difference_tables(one), *tables.selection_tables(results)]
    auc, *beside, sigma, best, thresholds, held = map(draft.table, [chosen[0], *extra, *chosen[1:]])
    least_stable = next(iter(retrainings(one).values())).least_stable
    drawers = figures.sigma_chart, figures.profile_chart, figures.operating_chart
    papers = [figures.output_chart(one, least_stable), *(draw(one) for draw in drawers)]
    running = figures.convergence_chart(results)
    outputs, sigmas, profile, points = map(draft.figure, papers)
    convergence = draft.figure(running, supplement=True)
    placed = [tables.protocol_table(results), *chosen, *extra]
    rest = [
        draft.table(table, supplement=True) for table in tables.all_tables(results) if table not in placed
    ]
    every = draft.table(_case_table(results, one), True, _CASES_PRINTED)
    draft.facts |= {"auc": auc, "operating": held, "thresholds": thresholds, "sigma": sigma, "cases": every}

    draft.add(Heading("Repeatability"))
    if why_stale:
        draft.add(Paragraph(why_stale, "warning"))
    also = f" See also {listed(list(map(str, beside)))}." * bool(beside)
    draft.add(
        f"{_accuracy(one)} {wording.finding(one).partition(' Its AUC')[0]} {auc} gives every protocol, "
        f"and {convergence} the convergence.{also}",
        auc,
        *beside,
    )
    first = classifier_title(run.settings.classifiers[0])
    draft.add(
        f"{outputs} shows the case whose decision was least stable under {first}, and {sigmas} all the "
        "cases. " + f"{_repeatability(one)}{_smaller(results)}".removesuffix(".") + f" ({sigma}).",
        *(outputs, sigmas, sigma),
    )
    draft.add(
        f"{profile} shows how σ depended on the output, and {best} where it was least.",
        *(profile, best),
    )
    sensitivities = [
        f"{interval(c.at_sensitivity.held.sensitivity, 0, 100)} % for {classifier_title(name)}"
        for name, c in one.classifiers.items()
    ]
    draft.add(
        f"{thresholds} gives the thresholds that each target needed. Held at its median, the threshold for "
        f"{tables.targets(results)[0]} gave a sensitivity of {listed(sensitivities)} ({held}, {points}). "
        f"The supplement, from {[*rest, every][0]} to {every}, has the rest, down to each case.",
        *(thresholds, held, points),
    )
    draft.add(*(Paragraph(note, "note") for note in [" ".join(wording.notes(results))] if note))


def _accuracy(one: ProtocolResults) -> str:
    aucs = [f"{interval(c.auc)} for {classifier_title(name)}" for name, c in one.classifiers.items()]
    pair = " minus ".join(map(classifier_title, list(one.classifiers)[:2]))
    difference = f" The paired difference, {pair}, was {interval(one.difference)}." * (len(aucs) > 1)
    return f"With {one.protocol}, the .632+ AUC (95 % interval) was {listed(aucs)}.{difference}"


def _repeatability(one: ProtocolResults) -> str:
    sigmas = [
        f"{number(float(c.in_range_units(c.mean_sigma)))} r for {classifier_title(name)}"
        for name, c in one.classifiers.items()
    ]
    return f"The mean σ of a case's output was {listed(sigmas)}."


def _smaller(results: Results) -> str:
    least = min(results.protocols, key=lambda one: one.protocol.n)
    if least.protocol.n == results.protocols[results.reference].protocol.n:
        return ""
    ratios = listed([number(c.sigma_ratio, 2) for c in least.classifiers.values()])
    return f" At n = {least.protocol.n} it was {ratios} times as great."


def _case_table(results: Results, one: ProtocolResults) -> TextTable:
    table, first = results.run.table, next(iter(one.classifiers.values()))
    columns = {"Case": table.cases, "Pathology": [table.label(case) for case in range(len(table.cases))]}
    columns["Tests"] = list(map(str, first.tests))
    for name, c in one.classifiers.items():
        title = classifier_title(name)
        columns[f"{title} mean"] = list(map(number, c.mean))
        columns[f"{title} σ"] = list(map(number, c.sigma))
        columns[f"{title} crosses"] = list(map(percent, c.crossing))
    note = "Crosses: the share of tests on the rarer side of the decision threshold."
    return TextTable(
        f"Every case, {one.protocol}", list(columns), list(zip(*columns.values(), strict=True)), note
    )
