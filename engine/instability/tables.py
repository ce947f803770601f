"""This module words a model's instability: the finding, the methods and the tables."""

from collections.abc import Sequence
from math import isnan

from sonocadx.engine.instability.cases import Feature
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import Number, TextTable, interval, number, percent, percent_interval
from sonocadx.engine.stats.instability import UNSTABLE_CROSSING
from sonocadx.imaging.features.sets import FEATURES

_MOST_FEATURES = 8
REFERENCE = (
    "Riley RD, Collins GS. Stability of clinical prediction models developed using statistical or machine "
    "learning methods. Biometrical Journal 2023;65:2200302."
)
METHODS = (
    "Instability was measured after Riley and Collins (2023), over the retrainings that had not been trained "
    "on the lesion: the SD σ of its scores, their mean absolute difference from its reference score (MAPE), "
    "and the share of them on the other side of the decision threshold. A lesion's decision was called "
    f"unstable if that share was over {percent(UNSTABLE_CROSSING)}. Intervals for the means over lesions "
    "are from resampling the patients."
)


def score_words(retrainings: Retrainings, score: float) -> str:
    return chance(score) if retrainings.risks and not isnan(score) else number(score)


def threshold_words(retrainings: Retrainings) -> str:
    if retrainings.risks:
        return f"a risk of {stated(retrainings.threshold)}"
    return f"a score of {number(retrainings.threshold)}"


def finding(retrainings: Retrainings) -> str:
    """Say in one sentence for how many lesions the decision depends on the training set."""
    share = retrainings.overall.unstable_share
    if share.reason:
        return f"Whether retraining changes the computer's decisions is undefined: {share.reason}."
    limits = f" (95 % CI {100 * share.low:.0f} to {100 * share.high:.0f})" if share.low < share.high else ""
    return (
        f"Retraining changes the computer's decision for {percent(share.value)} of the lesions{limits}, "
        f"when {threshold_words(retrainings)} or more counts as suspicious."
    )


def case_finding(retrainings: Retrainings, case: int) -> str:
    """Say what the retrained models made of one lesion."""
    found = retrainings.per_case
    if found.runs[case] < 2:
        return "Fewer than two models were trained without this lesion."
    reference, low, high = (
        score_words(retrainings, row[case]) for row in (found.reference, found.low, found.high)
    )
    return (
        f"The computer's {'risk' if retrainings.risks else 'score'} is {reference}, and from {low} to {high} "
        f"when it is trained again. Of {found.runs[case]:,} retrainings, {percent(found.crossing[case])} "
        "reverse its decision."
    )


def features_table(features: Sequence[Feature]) -> TextTable:
    """List a lesion's features, which come with the most unusual first."""
    rows = [
        [
            FEATURES[feature.name].title if feature.name in FEATURES else _shortened(feature.name),
            Number(f"{feature.value:z.3g}", feature.value),
            Number(_standing(feature), feature.rank),
        ]
        for feature in features[:_MOST_FEATURES]
    ]
    unusual = sum(feature.unusual for feature in features)
    note = f"Unusual, beyond 95 % of the training lesions: {unusual:,} of {len(features):,} features."
    return TextTable("", ("Feature", "Value", "Centile"), rows, note)


def _shortened(name: str, most: int = 24) -> str:
    """The end of a long name is what tells it from its neighbours."""
    return name if len(name) <= most else f"…{name[1 - most :]}"


def _standing(feature: Feature) -> str:
    centile = f"{100 * feature.rank:.0f}"
    if not feature.unusual:
        return centile
    return f"{centile}, unusual"


def instability_table(models: Sequence[Retrainings]) -> TextTable:
    rows = [
        [
            model.model,
            number(model.threshold),
            percent_interval(model.overall.unstable_share),
            interval(model.overall.mean_sigma),
            interval(model.overall.mape),
        ]
        for model in models
    ]
    header = ("Model", "Threshold", "Unstable decisions", "Mean σ", "MAPE")
    note = (
        f"A decision is unstable if over {percent(UNSTABLE_CROSSING)} of the retrainings reverse it. "
        "σ is the SD of a lesion's scores, and MAPE their mean distance from its reference score. "
        "The 95 % intervals resample patients."
    )
    if raw := [model.model for model in models if not model.risks]:
        note += f" The scores of {', '.join(raw)} are not risks, and are in their own units."
    return TextTable("How far retraining moves the computer's answer", header, rows, note)


def least_stable_table(retrainings: Retrainings, most: int = 5) -> TextTable:
    per_case = retrainings.per_case
    rows = [
        [
            retrainings.cases[case],
            retrainings.label(case),
            interval((per_case.reference[case], per_case.low[case], per_case.high[case])),
            number(per_case.sigma[case]),
            percent(per_case.crossing[case]),
        ]
        for case in per_case.ranking[:most]
    ]
    score = "Risk" if retrainings.risks else "Score"
    header = ("Lesion", "Pathology", f"{score} (95 % of retrainings)", "σ", "Decision reversed")
    note = f"Reversed: the share of retrainings on the other side of {threshold_words(retrainings)}."
    return TextTable(f"Lesions with the least stable decision, {retrainings.model}", header, rows, note)
