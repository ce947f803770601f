"""This module words and draws leave-one-site-out validation."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.instability import tables as instability
from sonocadx.engine.instability.figures import instability_charts, roc_chart
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.render.probability import stated
from sonocadx.engine.render.table import TextTable, interval, number, percent, percent_interval, whole
from sonocadx.engine.repeatability.wording import features_in_words
from sonocadx.engine.results.aucs import auc_method
from sonocadx.engine.results.subgroups import (
    Breakdown,
    Subgroup,
    forest_plot,
    subgroup_document,
    subgroup_table,
)
from sonocadx.engine.sites.settings import Settings, Sites
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.instability import is_unstable
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.stats.proportions import accuracy, proportion
from sonocadx.engine.stats.repeatability import defined
from sonocadx.engine.study.runs import classifier_title, in_a_sentence

_KEYS = {
    "AUC": "auc",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "Unstable share": "unstable_share",
}
_MOST_DRAWN = 5


def sites_outcome(found: Sites) -> Outcome:
    models = [site.retrainings for site in found.sites]
    subgroups = []
    for site in found.sites:
        model, measures = site.retrainings, _measures([site.retrainings])
        document = {"trained_on": site.trained_on, "home_auc": site.home_auc, "threshold": model.threshold}
        assert model.malignant is not None
        cancers = int(model.malignant.sum())
        subgroups.append(
            Subgroup(site.name, len(model.cases), cancers, measures, document | _estimates(measures))
        )
    breakdown = Breakdown(found.settings.by, subgroups, _measures(models))
    methods, scores = _methods(found), _scores(found.settings, models)
    cases = [
        {"case": case, "level": model.model, "score": score, "crossing": crossing}
        for model in models
        for case, score, crossing in zip(
            model.cases, model.per_case.reference.tolist(), model.per_case.crossing.tolist(), strict=True
        )
    ]
    return Outcome(
        title=f"Validation leaving out one {found.settings.by} at a time",
        summary=" ".join([_finding(found.settings, breakdown), *found.warnings]),
        methods=methods,
        tables=[_table(found, breakdown), subgroup_table(breakdown)],
        charts=[
            forest_plot(breakdown)._replace(title=f"At each {found.settings.by}, untrained there"),
            *_charts(models),
        ],
        document=nan_to_null(_estimates(breakdown.overall) | subgroup_document(breakdown) | {"cases": cases}),
        simulated=found.simulated,
        notes=found.notes,
        references=[*cited_in(methods), instability.REFERENCE],
        scores=[scores],
    )


def _measures(models: Sequence[Retrainings]) -> dict[str, Measure]:
    """Pool the lesions of these sites, each judged by its own model and threshold."""
    scores = np.concatenate([model.per_case.reference for model in models])
    positive = np.concatenate([model.per_case.reference >= model.threshold for model in models])
    malignant = np.concatenate([np.asarray(model.malignant) for model in models])
    unstable = is_unstable(np.concatenate([model.per_case.crossing for model in models]))
    patients = patient_numbers([patient for model in models for patient in model.patients])
    scored, counted = ~np.isnan(scores), ~np.isnan(unstable)
    calls = accuracy(positive[scored], malignant[scored], among(patients, scored))
    return {
        "AUC": auc_measure(scores, malignant, patients),
        "Sensitivity": calls.sensitivity,
        "Specificity": calls.specificity,
        "Unstable share": proportion(unstable[counted] > 0, among(patients, counted)),
    }


def _estimates(measures: Mapping[str, Measure]) -> dict[str, Any]:
    return {_KEYS[heading]: measure.as_json() for heading, measure in measures.items()}


def _finding(settings: Settings, breakdown: Breakdown) -> str:
    """Give ranges, since pooling the sites' different models would hide how they differ."""

    def span(heading: str, words: Callable[[float], str]) -> str:
        values = defined(np.array([subgroup.measures[heading].value for subgroup in breakdown.subgroups]))
        ends = dict.fromkeys(map(words, (values.min(), values.max()) if values.size else (np.nan,)))
        return " to ".join(ends)

    return (
        f"At a {settings.by} that it was not trained on, the computer's AUC is "
        f"{span('AUC', partial(number, digits=2))}. With its threshold set elsewhere for "
        f"{stated(settings.sensitivity)} sensitivity, it finds {span('Sensitivity', percent)} of the "
        f"cancers and clears {span('Specificity', percent)} of the benign lesions. Retraining changes its "
        f"decision for {percent(breakdown.overall['Unstable share'].value)} of all lesions."
    )


def _table(found: Sites, breakdown: Breakdown) -> TextTable:
    def cells(measures: Mapping[str, Measure]) -> list[str]:
        auc, *shares = measures.values()
        return [interval(auc, 2), *map(percent_interval, shares)]

    groups = breakdown.subgroups
    rows = [
        [
            group.level,
            whole(group.lesions),
            whole(group.malignant),
            number(site.home_auc, 2),
            *cells(group.measures),
        ]
        for site, group in zip(found.sites, groups, strict=True)
    ]
    totals = sum(group.lesions for group in groups), sum(group.malignant for group in groups)
    rows.append(["All", *map(whole, totals), "", *cells(breakdown.overall)])
    header = (
        "Left out",
        "Lesions",
        "Malignant",
        "AUC at home",
        "AUC",
        "Sensitivity",
        "Specificity",
        "Unstable",
    )
    note = (
        "Each row's model was trained on the other rows, and its threshold set there. At home is its "
        "bootstrap test AUC on those. Unstable: the share of lesions whose decision over 5 % of "
        "retrainings reverse. In brackets, 95 % intervals. All pools the scores of different models, so "
        "its AUC also falls when their scales differ."
    )
    return TextTable(f"Each {found.settings.by} in turn", header, rows, note)


def _charts(models: Sequence[Retrainings]) -> list[Chart]:
    """Draw the largest sites."""
    largest = sorted(models, key=lambda model: -len(model.cases))[:_MOST_DRAWN]
    with_curves = [model for model in largest if model.has_both_classes]
    charts = [roc_chart(with_curves)] if with_curves else []
    return charts + instability_charts(largest)


def _scores(settings: Settings, models: Sequence[Retrainings]) -> Scores:
    kept = [model.among(~np.isnan(model.per_case.reference)) for model in models]
    return Scores(
        name=f"{classifier_title(settings.classifier)}, trained elsewhere",
        cases=[case for model in kept for case in model.cases],
        patients=[patient for model in kept for patient in model.patients],
        malignant=np.concatenate([np.asarray(model.malignant) for model in kept]).tolist(),
        values=np.concatenate([model.per_case.reference for model in kept]).tolist(),
        sigma=np.concatenate([model.per_case.sigma for model in kept]).tolist(),
        probabilities=all(model.risks for model in kept),
    )


def _methods(found: Sites) -> str:
    settings, by = found.settings, found.settings.by
    features = features_in_words(settings.feature_set) if found.of_project else "a table's features"
    patients = patient_numbers([patient for site in found.sites for patient in site.retrainings.patients])
    return (
        f"Each {by} was left out in turn ({count_of(len(found.sites), 'fold')}), and "
        f"{in_a_sentence(classifier_title(settings.classifier))} was trained on {features} of the other "
        f"lesions, without any patient who was seen at that {by}. The threshold for "
        f"{stated(settings.sensitivity)} sensitivity was the median over {settings.iterations:,} bootstrap "
        f"samples of the training patients, with seed {settings.seed}. The models of those samples were the "
        f"retrainings, and the model of all the training lesions was the reference. {auc_method(patients)} "
        f"{instability.METHODS}"
    )
