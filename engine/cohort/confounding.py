"""This warns when the site or scanner alone predicts the pathology, since a model may then learn it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sonocadx.engine.cohort.levels import MISSING
from sonocadx.engine.cohort.variables import SCANNER, SITE, as_text, variable
from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.render.table import p_value, percent
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology

LEAST_AUC, GREATEST_P = 0.6, 0.05


class Prediction(NamedTuple):
    auc: float
    """This is the AUC of scoring each lesion by the cancer rate of its level."""
    p: float
    """It comes from Pearson's χ² divided by the mean number of lesions a patient has, which is cautious."""
    rates: dict[str, float]
    """Each level has its cancer rate, the lowest first."""


def prediction(levels: Sequence[str], malignant: Flags, patients: int) -> Prediction | None:
    """Measure how well a lesion's level tells its pathology. None if either never varies."""
    names, places = np.unique(levels, return_inverse=True)
    if len(names) < 2 or malignant.all() or not malignant.any():
        return None
    totals, cancers = np.bincount(places), np.bincount(places, malignant)
    rates, overall = cancers / totals, malignant.mean()
    chi_square = (totals * (rates - overall) ** 2).sum() / (overall * (1 - overall)) * patients / len(levels)
    order = np.argsort(rates, kind="stable")
    cancers, benign = cancers[order], (totals - cancers)[order]
    auc = (cancers * (benign.cumsum() - benign / 2)).sum() / (cancers.sum() * benign.sum())
    by_level = dict(zip(names[order].tolist(), rates[order].tolist(), strict=True))
    return Prediction(float(auc), float(chdtrc(len(names) - 1, chi_square)), by_level)


def confounding_warnings(project: Project, lesions: Sequence[str]) -> list[str]:
    """Check the benign and malignant ones among these lesions. Having no site counts as a site."""
    classes = Pathology.BENIGN, Pathology.MALIGNANT
    names = [name for name in lesions if project.truth_of(name).pathology in classes]
    malignant = np.array([project.truth_of(name).pathology is Pathology.MALIGNANT for name in names])
    patients = len({project.study.lesions[name].patient or (name,) for name in names})
    warnings = []
    for name in (SITE, SCANNER):
        values = variable(project, name).values
        found = prediction([as_text(values.get(lesion, MISSING)) for lesion in names], malignant, patients)
        if found and found.auc >= LEAST_AUC and found.p < GREATEST_P:
            lowest, *_, highest = found.rates
            warnings.append(
                f"The {name} alone predicts the pathology (AUC {found.auc:.2f}, p {p_value(found.p, '= ')}): "
                f"from {percent(found.rates[lowest])} malignant ({lowest}) to "
                f"{percent(found.rates[highest])} ({highest}). "
                f"A model may learn the {name} instead of the lesion, so look at results by {name}."
            )
    return warnings
