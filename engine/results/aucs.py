"""AUCs read alike in every analysis of scores: these are their cells, curves, scores and methods."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.chart import Kind, Panel, Series, Tone, tone
from sonocadx.engine.render.outcome import Scores
from sonocadx.engine.render.table import interval, p_value, whole
from sonocadx.engine.stats.delong import Comparison
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import patient_codes
from sonocadx.engine.stats.proportions import clopper_pearson

COMPARISON_HEADER = ("n", "ΔAUC (95 %)", "p")
BINOMIAL_HEADER = "Binomial interval"
BINOMIAL_NOTE = (
    "The binomial interval, Clopper and Pearson's on AUC × n, is that of Sultan et "
    "al. It is often too narrow, "
    "and is here only for comparison."
)
_TONES = 5


def binomial_interval(auc: Measure, n: int) -> str:
    limits = (auc.value, auc.value) if auc.reason else clopper_pearson(auc.value * n, n)
    return interval([auc.value, *limits])


def comparison_cells(comparison: Comparison) -> list[str]:
    return [whole(comparison.n), interval(comparison.difference), p_value(comparison.p)]


def why_undefined(auc: Measure) -> str:
    return auc.reason or ("a standard error takes two cases of each class" if isnan(auc.se) else "")


def patient_notes(patients: Indices | None) -> list[str]:
    """Say that patients are the unit, if any has several lesions."""
    if patients is None:
        return []
    counts = f"{count_of(len(patients), 'lesion')} are of {count_of(len(set(patients)), 'patient')}"
    return [f"The {counts}, so intervals and tests take the patient as the unit."]


def auc_method(patients: Indices | None) -> str:
    if patients is None:
        return "AUCs are empirical, with the standard errors and the paired test of DeLong et al. (1988)."
    return (
        "AUCs are empirical. As some patients had several lesions, their standard "
        "errors and paired tests took "
        "the patient as the unit (Obuchowski 1997)."
    )


def roc_series(x: Floats, y: Floats, label: str, place: int) -> Series:
    """Give each of ten curves a look of its own."""
    return Series(Kind.DASHED if place // _TONES % 2 else Kind.LINE, x, y, label, tone(place))


def roc_panel(title: str, series: Sequence[Series]) -> Panel:
    chance = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)
    return Panel(
        title=title,
        x_label="1 − specificity",
        y_label="Sensitivity",
        series=[chance, *series],
        x_range=(0, 1),
        y_range=(0, 1),
        square=True,
    )


def scores_of(
    name: str, values: Floats, cases: Sequence[str], malignant: Flags, patients: Indices | None
) -> Scores:
    """Keep the lesions that have a score, so that another result can be compared with it."""
    scored, codes = np.flatnonzero(~np.isnan(values)), patient_codes(patients, len(cases))
    return Scores(
        name=name,
        cases=[cases[place] for place in scored.tolist()],
        patients=[codes[place] for place in scored],
        malignant=malignant[scored].tolist(),
        values=values[scored].tolist(),
    )
