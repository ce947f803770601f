"""This module words a model's instability: the finding, the methods and the tables."""

from collections.abc import Sequence

from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.probability import chance
from sonocadx.engine.render.table import TextTable, interval, number, percent
from sonocadx.engine.stats.instability import RESAMPLES, UNSTABLE_CROSSING

REFERENCE = (
    "Riley RD, Collins GS. Stability of clinical prediction models developed using statistical or machine "
    "learning methods. Biometrical Journal 2023;65:2200302."
)
METHODS = (
    "Instability was measured after Riley and Collins (2023), over the retrainings that had not been trained "
    "on the lesion: the SD σ of its scores, their mean absolute difference from its reference score (MAPE), "
    "and the share of them on the other side of the decision threshold. A lesion's decision was called "
    f"unstable if that share was over {percent(UNSTABLE_CROSSING)}. Intervals for the means over lesions "
    f"are from {RESAMPLES:,} resamples of the patients."
)


def threshold_words(retrainings: Retrainings) -> str:
    if retrainings.risks:
        return f"a risk of {chance(retrainings.threshold)}"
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


def instability_table(models: Sequence[Retrainings]) -> TextTable:
    rows = [
        [
            model.model,
            number(model.threshold),
            interval(model.overall.unstable_share[:3], 0, 100),
            interval(model.overall.mean_sigma[:3]),
            interval(model.overall.mape[:3]),
        ]
        for model in models
    ]
    header = ("Model", "Threshold", "Lesions with an unstable decision, %", "Mean σ", "MAPE")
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
