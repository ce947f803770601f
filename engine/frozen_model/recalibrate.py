"""A site fits a model's probabilities and thresholds to its own lesions, and saves the result as a model."""

import math
from pathlib import Path

import numpy as np
from scipy.special import logit

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.labelled import LabelledOpinions, labelled_opinions, left_out_sentence
from sonocadx.engine.frozen_model.model import Model, Targets
from sonocadx.engine.frozen_model.recalibrated import RecalibratedModel
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.stats.calibration import calibrate, fit_intercept
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.storage.model_file import check_target, write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recalibration, Thresholds
from sonocadx.engine.study.records import Stamp

LEAST_PER_CLASS = 10
LEAST_FOR_SLOPE = 50
"""With fewer lesions in either class, a fitted slope is mostly noise, so it stays at 1."""


def recalibrate_to(
    path: Path,
    model: Model,
    source: Project | Path,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    where: str = "",
    keep_flagged: bool = False,
    n_jobs: int | None = None,
    author: str = "",
) -> Job[tuple[RecalibratedModel, list[str]]]:
    """Return the saved model, with notes. An earlier recalibration is replaced, not built on."""
    check_target(path)
    base, usual = model.base, model.facts.targets
    targets = Targets(
        usual.sensitivity if sensitivity is None else sensitivity,
        usual.specificity if specificity is None else specificity,
    )
    if not all(0.01 <= target <= 1 for target in targets):
        raise InputError("The target sensitivity and specificity must be fractions from 0.01 to 1.")
    site = yield from labelled_opinions(base, source, where=where, keep_flagged=keep_flagged, n_jobs=n_jobs)
    try:
        recalibration = _fit(base, site, targets, Stamp.now(author))
    except InputError as error:
        raise InputError(f"{source.path if isinstance(source, Project) else source}: {error}") from None
    write_model(path, base.frozen if isinstance(base, SavedModel) else None, recalibration)
    if isinstance(source, Project) and not source.read_only:
        source.record("model", recalibration.digest, f"model {base.facts.digest} recalibrated", author)
    notes = [*filter(None, [left_out_sentence(site.left_out)]), *site.notes]
    if recalibration.slope == 1:
        notes.append(
            f"Only the level of the probabilities was corrected. Their spread takes {LEAST_FOR_SLOPE} benign "
            f"and {LEAST_FOR_SLOPE} malignant lesions whose scores overlap."
        )
    return RecalibratedModel(base, recalibration), notes


def _fit(model: Model, site: LabelledOpinions, targets: Targets, stamp: Stamp) -> Recalibration:
    scores, malignant = site.scores, site.malignant
    cancers, benign = int(malignant.sum()), int((~malignant).sum())
    if min(cancers, benign) < LEAST_PER_CLASS:
        raise InputError(
            f"recalibration takes at least {LEAST_PER_CLASS} malignant and {LEAST_PER_CLASS} benign lesions, "
            f"and there are {cancers} and {benign}."
        )
    auc, fitted = auc_measure(scores, malignant), calibrate(scores, malignant).slope
    if auc.low <= 0.5 or fitted.value <= 0:
        raise InputError(
            f"the model does not tell these lesions apart (AUC {auc.value:.2f}), and recalibration cannot "
            "mend that. Check the pathology and the outlines."
        )
    slope = fitted.value if min(cancers, benign) >= LEAST_FOR_SLOPE and not fitted.reason else 1.0
    intercept = fit_intercept(slope * scores + logit(malignant.mean()), malignant)
    if intercept.reason:
        raise InputError(f"the model cannot be recalibrated, because {intercept.reason}.")
    corrected = intercept.value + slope * scores
    falling_cancers, rising_benign = np.sort(corrected[malignant])[::-1], np.sort(corrected[~malignant])
    thresholds = Thresholds(
        at_sensitivity=float(falling_cancers[_needed(targets.sensitivity, cancers) - 1]),
        at_specificity=math.nextafter(rising_benign[_needed(targets.specificity, benign) - 1], math.inf),
    )
    positive = corrected >= thresholds.at_sensitivity
    return Recalibration(
        base=model.facts.digest,
        intercept=intercept.value,
        slope=slope,
        thresholds=thresholds,
        target_sensitivity=targets.sensitivity,
        target_specificity=targets.specificity,
        lesions=len(scores),
        malignant=cancers,
        auc=auc.value,
        sensitivity=float(positive[malignant].mean()),
        specificity=float((~positive[~malignant]).mean()),
        simulated=site.simulated,
        stamp=stamp,
        fingerprints=sorted({name for names in site.fingerprints for name in names}),
    )


def _needed(share: float, lesions: int) -> int:
    """Count the fewest lesions that make up at least this share."""
    return math.ceil(round(share * lesions, 9))
