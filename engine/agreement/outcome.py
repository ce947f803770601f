"""This chooses the observer study's tables and figures for a manuscript, and joins them with its words."""

from sonocadx.engine.agreement import diagnosis_tables as diagnosis
from sonocadx.engine.agreement import kappa_tables, size_tables, wording
from sonocadx.engine.agreement.bayes import WITHOUT_AGE
from sonocadx.engine.agreement.figures import MOST_CURVES, all_charts
from sonocadx.engine.agreement.json import agreement_document, main_keys
from sonocadx.engine.agreement.lesions import extremes_table
from sonocadx.engine.agreement.results import Agreement, AgreementStudy
from sonocadx.engine.cohort.summary import cohort
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.results.subgroups import Breakdown, Subgroup, with_breakdown
from sonocadx.engine.stats.measure import Measure

_CHANGES_SHOWN = 10
_MOST_PAIRS_IN_FULL = 105  # Those of 15 readings.
_MEANS = {"overall": "Overall κ", "birads": "Category κ"}


def agreement_outcome(study: AgreementStudy) -> Outcome:
    results = study.overall
    main, charts, methods = _main_tables(results), all_charts(results), wording.methods(results)
    outcome = Outcome(
        title="Agreement",
        summary=wording.summary(results),
        methods=methods,
        tables=[*main, *_further_tables(results)],
        charts=charts,
        document=agreement_document(results),
        simulated=results.answers.source.simulated,
        notes=wording.notes(results),
        references=cited_in(methods),
        main_tables=len(main),
        main_charts=min(len(charts), 2),
    )
    return with_breakdown(outcome, _breakdown(study))


def _main_tables(results: Agreement) -> list[TextTable]:
    tables = [kappa_tables.mean_table(results), size_tables.size_icc_table(results)]
    if results.answers.verified.any():
        tables.append(diagnosis.auc_table(results))
    return [table for table in tables if table.rows]


def _further_tables(results: Agreement) -> list[TextTable]:
    answers, tables = results.answers, [cohort(results.answers).table]
    if answers.descriptors:
        tables.append(kappa_tables.overall_table(results.listed_pairs))
    if answers.questions:
        few = len(results.pairs) <= _MOST_PAIRS_IN_FULL
        tables.append(kappa_tables.all_pairs_table(results) if few else kappa_tables.kappa_map(results)[0])
        tables += [kappa_tables.group_table(results), kappa_tables.unanswered_map(answers)[0]]
    tables += [extremes_table(results, highest) for highest in (True, False)]
    tables += [size_tables.size_limits_table(results), diagnosis.papers_table(results)]
    if len(results.diagnosed) > 1:
        ages = diagnosis.ages(results)
        tables += [diagnosis.contrast_table(results, age) for age in ages]
        tables.append(diagnosis.icc_table(results))
        tables += [diagnosis.transfer_map(results, age)[0] for age in ages]
        tables.append(diagnosis.flips_table(results, results.pairs))
        compared = next(pair for pair in results.pairs if pair.flips)
        tables.append(diagnosis.changes_table(results, compared, _CHANGES_SHOWN))
    return [table for table in tables if table.rows]


def _breakdown(study: AgreementStudy) -> Breakdown | None:
    overall = study.overall

    def measures(results: Agreement) -> dict[str, Measure]:
        found = {}
        for key, subject in _MEANS.items():
            for kind in (kind for kind, means in overall.means.items() if key in means):
                mean = results.means.get(kind, {}).get(key)
                title = f"{subject} {kappa_tables.KINDS[kind].lower()}"
                found[title] = mean.kappa if mean else Measure(reason="no pair of readings has a κ")
        for at, reading in enumerate(overall.answers.readings[:MOST_CURVES]):
            if not overall.diagnoses[at].by_pairs[WITHOUT_AGE].reason:
                found[f"Computer's AUC, {reading}"] = results.diagnoses[at].by_pairs[WITHOUT_AGE]
        return found

    subgroups = [
        Subgroup(
            level,
            len(results.answers.cases),
            int(results.answers.malignant.sum()),
            measures(results),
            main_keys(results),
        )
        for level, results in study.subgroups.items()
    ]
    return Breakdown(study.variable, subgroups, measures(overall)) if study.variable else None
