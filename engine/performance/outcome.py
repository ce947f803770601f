"""This words the readers' performance, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

from sonocadx.engine.agreement.wording import reading_notes
from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.performance import figures, tables
from sonocadx.engine.performance.run import CancerRate, Measures, Performance, PerformanceStudy
from sonocadx.engine.performance.settings import ATLAS, CATEGORY, LIKELIHOOD
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import interval, percent
from sonocadx.engine.results.aucs import scores_of
from sonocadx.engine.results.subgroups import Breakdown, Subgroup, with_breakdown
from sonocadx.engine.stats.measure import Measure


def performance_outcome(study: PerformanceStudy) -> Outcome:
    found, answers = study.overall, study.overall.answers
    note = f"Positive is {_rule(study)}. PPV and NPV hold at {_prevalence(study)}."
    if len(found.readings) > len(found.counted) > 1:
        note += f" The mean takes {_sessions(study)}."
    main = [tables.accuracy_table(found, note), tables.rate_table(found), tables.change_table(found)]
    main = [table for table in main if table.rows]
    further = [tables.counts_table(found)]
    if found.rates and len(found.readings) > 1:
        further.append(tables.readings_rate_table(found))
    charts = [chart for chart in (figures.roc_chart(found), figures.rate_chart(found)) if chart]
    methods = " ".join(_methods(study))
    document = {
        "rule": _rule(study),
        "prevalence": study.settings.prevalence or float(answers.malignant.mean()),
    }
    outcome = Outcome(
        title="Readers' performance",
        summary=" ".join(_summary(study)),
        methods=methods,
        tables=[*main, *further],
        charts=charts,
        document=document | _document(found),
        simulated=answers.source.simulated,
        notes=list(_notes(study)),
        references=cited_in(methods),
        scores=[
            scores_of(
                f"{calls.reading}, {calls.basis}",
                calls.scores,
                answers.cases,
                answers.malignant,
                answers.patients,
            )._replace(threshold=calls.threshold)
            for calls, _, _ in found.readings
        ],
        main_tables=len(main),
        main_charts=len(charts),
    )
    return with_breakdown(outcome, _breakdown(study))


def _rule(study: PerformanceStudy) -> str:
    cut, threshold = study.settings.cut, study.settings.threshold
    if threshold is not None:
        return f"a likelihood of {threshold:g} % or more"
    rules = {
        CATEGORY: "BI-RADS 5" if cut == "5" else f"BI-RADS {cut} or above",
        LIKELIHOOD: "a likelihood of 95 % or more" if cut == "5" else f"a likelihood above {ATLAS[cut][0]} %",
    }
    used = {judged.calls.basis for judged in study.overall.readings}
    return " or, in a reading without categories, ".join(
        words for basis, words in rules.items() if basis in used
    )


def _prevalence(study: PerformanceStudy) -> str:
    if study.settings.prevalence:
        return f"a prevalence of {100 * study.settings.prevalence:.3g} %"
    return f"this study's {percent(study.overall.answers.malignant.mean())} of cancers"


def _sessions(study: PerformanceStudy) -> str:
    return f"session {study.settings.session}" if study.settings.session else "each reader's first session"


def _summary(study: PerformanceStudy) -> Iterator[str]:
    found, mean = study.overall, study.overall.mean
    several = len(found.counted) > 1
    who = (
        f"the {len(found.counted)} readers on average"
        if several
        else found.readings[found.counted[0]].calls.reading.reader
    )
    parts = [
        f"{verb} {percent(share.value)} of the {lesions}"
        for verb, share, lesions in (
            ("caught", mean.sensitivity, "cancers"),
            ("spared", mean.specificity, "benign lesions"),
        )
        if not share.reason
    ]
    yield f"Calling for biopsy at {_rule(study)}, {who} {listed(parts) or 'judged no lesion'}."
    if not mean.auc.reason:
        yield f"The {'mean ' if several else ''}AUC was {interval(mean.auc)}."
    if not found.changed_share.reason:
        yield (
            "Reading a lesion again, a reader changed "
            f"{percent(found.changed_share.value)} of these decisions."
        )


def _notes(study: PerformanceStudy) -> Iterator[str]:
    read, found = study.everything_read, study.overall
    yield from reading_notes(read)
    if unverified := [case for case, known in zip(read.cases, read.verified, strict=True) if not known]:
        yield (
            f"Left out {count_of(len(unverified), 'lesion')} not known to be benign or "
            f"malignant: {some(unverified)}."
        )
    if silent := [str(reading) for reading in read.readings if reading not in found.rates_of_readings]:
        yield f"Left out {count_of(len(silent), 'reading')} with no such judgement: {some(silent)}."
    if blank := sum(
        int((found.answers.read[calls.place] & ~calls.judged).sum()) for calls, _, _ in found.readings
    ):
        yield f"Left out {count_of(blank, 'answer')} with no assessment."


def _methods(study: PerformanceStudy) -> Iterator[str]:
    found, answers = study.overall, study.overall.answers
    yield (
        f"The readers' own judgements of {count_of(len(answers.cases), 'lesion')} "
        f"({answers.malignant.sum():,} "
        f"malignant) were set against the pathology, with {_rule(study)} as a call for biopsy."
    )
    yield (
        "Each reading's sensitivity, specificity and predictive values have the "
        "intervals of Clopper and Pearson "
        "(1934), and its empirical AUC that of DeLong et al. (1988)."
    )
    if study.settings.prevalence:
        yield (
            f"Predictive values were computed for {_prevalence(study)}, with the "
            "intervals of Donner and Zou (2012)."
        )
    if len(found.counted) > 1:
        yield (
            f"The readers' means took {_sessions(study)}; their intervals treat readers and cases as random "
            "(Obuchowski and Rockette 1995; Hillis 2007), and the mean ROC curve averages "
            "sensitivity at each specificity."
        )
    if found.rates:
        yield (
            "The cancer rate in each category was set against the atlas's range (American "
            "College of Radiology 2013)."
        )
    if len(found.counted) > 1 or found.changes:
        yield (
            "Shares that pool several answers on one lesion allow for that clustering "
            "(Korn and Graubard 1998)."
        )
    if answers.patients is not None:
        yield (
            "As some patients had several lesions, the patient was the unit of every "
            "interval (Obuchowski 1997; "
            "Korn and Graubard 1998)."
        )


def _document(found: Performance) -> dict[str, Any]:
    def estimates(measures: Measures) -> dict[str, Any]:
        return {name: measure.as_json() for name, measure in measures._asdict().items()}

    def rates(of_categories: list[CancerRate]) -> list[dict[str, Any]]:
        return [
            rate._asdict()
            | {"rate": rate.rate.as_json(), "atlas": [limit / 100 for limit in ATLAS[rate.category]]}
            for rate in of_categories
        ]

    counts = ("true_positives", "false_negatives", "false_positives", "true_negatives")
    readings = [
        {
            **calls.reading._asdict(),
            "role": calls.reading.role.value,
            "in_mean": at in found.counted,
            "score": calls.basis,
        }
        | {name: getattr(table, name) for name in counts}
        | estimates(measures)
        | {"categories": rates(found.rates_of_readings[calls.reading])}
        for at, (calls, table, measures) in enumerate(found.readings)
    ]
    changes = [
        {"reader": change.first.reader, "first": change.first.session, "second": change.second.session}
        | {"lesions": change.lesions, "share": change.share.as_json(), **change.changed._asdict()}
        for change in found.changes
    ]
    return nan_to_null(
        {
            "lesions": len(found.answers.cases),
            "malignant": int(found.answers.malignant.sum()),
            "mean": {"readers": len(found.counted), **estimates(found.mean)},
            "readings": readings,
            "categories": rates(found.rates),
            "decision_changes": changes,
            "changed_share": found.changed_share.as_json(),
        }
    )


def _breakdown(study: PerformanceStudy) -> Breakdown | None:
    def measures(found: Performance) -> dict[str, Measure]:
        return {
            "AUC": found.mean.auc,
            "Sensitivity": found.mean.sensitivity,
            "Specificity": found.mean.specificity,
        }

    subgroups = [
        Subgroup(
            level,
            len(found.answers.cases),
            int(found.answers.malignant.sum()),
            measures(found),
            _document(found),
        )
        for level, found in study.subgroups.items()
    ]
    return Breakdown(study.variable, subgroups, measures(study.overall)) if study.variable else None
