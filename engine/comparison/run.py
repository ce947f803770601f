"""This module finds the lesions that two sides share, and measures both on them."""

from collections import Counter
from collections.abc import Mapping
from math import ceil, isnan

import numpy as np
from scipy.special import logit

from sonocadx.engine.cohort.filters import read_filter, tester
from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.variables import BIRADS, Variable, known_name, variable
from sonocadx.engine.comparison.results import Assessed, Compared
from sonocadx.engine.comparison.settings import Settings
from sonocadx.engine.comparison.sides import Side, known_pathology, outside_variables
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.results.subgroups import Breakdown, Subgroup
from sonocadx.engine.stats.calibration import calibrate
from sonocadx.engine.stats.delong import auc_measure, compare_aucs
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, bootstrap_mean, patient_numbers
from sonocadx.engine.stats.proportions import accuracy
from sonocadx.engine.storage.project import Project

USUAL_SENSITIVITY = 0.9
_OTHER_PATHOLOGY = "its pathology is not the same on both sides, or has been changed since"
_MOST_CONFLICTS = 0.1
"""Beyond this share of differing pathology, lesions of the same name are taken to be different lesions."""
_LEAST_RISK = 1e-6


def compare(project: Project, first: Side, second: Side, settings: Settings) -> Compared:
    outside = outside_variables(first.scores) or outside_variables(second.scores)
    cases, left_out = _shared(project, first, second, outside, settings.where)
    places = [_places(side, cases) for side in (first, second)]
    malignant = np.array(first.scores.malignant, bool)[places[0]]
    if malignant.all() or not malignant.any():
        raise InputError(
            f"{first.name} and {second.name} share {count_of(len(cases), 'lesion')}, and a comparison "
            "takes both benign and malignant ones."
        )
    patients = patient_numbers([first.scores.patients[place] for place in places[0]])
    in_ranges = not (first.scores.probabilities and second.scores.probabilities)
    sigmas = [_sigma(side, chosen, in_ranges) for side, chosen in zip((first, second), places, strict=True)]
    left, right = (
        _assess(side, chosen, malignant, patients, sigma, settings.prevalence)
        for side, chosen, sigma in zip((first, second), places, sigmas, strict=True)
    )
    breakdown = None
    if settings.by:
        by = _outside_variable(outside, settings.by) if outside else variable(project, settings.by)
        breakdown = _break_down(by, cases, left.values, right.values, malignant, patients)
    data_set = first.data_set or second.data_set or project.path.resolve().stem
    more_calls = left.positive.astype(float) - right.positive
    return Compared(
        lesions_of=f"{data_set} where {settings.where}" if settings.where else data_set,
        cases=cases,
        malignant=malignant,
        patients=patients,
        first=left,
        second=right,
        test=compare_aucs(left.values, right.values, malignant, patients),
        sensitivity_difference=bootstrap_mean(more_calls[malignant], among(patients, malignant)),
        specificity_difference=bootstrap_mean(-more_calls[~malignant], among(patients, ~malignant)),
        sigma_difference=_mean(sigmas[0] - sigmas[1], patients),
        sigma_in_ranges=in_ranges,
        breakdown=breakdown,
        left_out=left_out,
        notes=list(dict.fromkeys([*first.notes, *second.notes])),
        simulated=first.simulated or second.simulated,
    )


def _shared(
    project: Project, first: Side, second: Side, outside: Mapping[str, Variable], where: str
) -> tuple[list[str], dict[str, int]]:
    """Give the lesions to compare on, and how many others were left out for each reason."""
    left, right = _scored(first), _scored(second)
    common = [case for case in left if case in right]
    conflicts = [case for case in common if left[case] != right[case]]
    if len(conflicts) > max(1, _MOST_CONFLICTS * len(common)):
        raise InputError(
            f"{first.name} and {second.name} seem to be of different lesions: of {len(common):,} with the "
            f"same name, {len(conflicts):,} have another pathology."
        )
    reasons = dict.fromkeys(conflicts, _OTHER_PATHOLOGY)
    if outside:
        for condition in read_filter(where, list(outside)):
            compared = outside[condition.variable]
            fits = tester(condition, compared)
            reasons |= {
                case: f"outside the filter {condition}"
                for case in common
                if not fits(compared.values.get(case))
            }
    else:
        now = known_pathology(project)
        reasons |= {case: _OTHER_PATHOLOGY for case in common if now.get(case, left[case]) != left[case]}
        reasons |= select(project, where).left_out
    counts = Counter(reasons[case] for case in common if case in reasons)
    counts[f"scored by {first.name} alone"] += len(left) - len(common)
    counts[f"scored by {second.name} alone"] += len(right) - len(common)
    return [case for case in common if case not in reasons], dict(+counts)


def _scored(side: Side) -> dict[str, bool]:
    """Say of each lesion that has a score whether it is malignant."""
    scores = side.scores
    lesions = zip(scores.cases, scores.malignant, scores.values, strict=True)
    return {case: bool(malignant) for case, malignant, value in lesions if not isnan(value)}


def _places(side: Side, cases: list[str]) -> Indices:
    place_of = {case: place for place, case in enumerate(side.scores.cases)}
    return np.array([place_of[case] for case in cases], np.int64)


def _sigma(side: Side, places: Indices, in_ranges: bool) -> Floats:
    if not len(side.scores.sigma):
        return np.full(len(places), np.nan)
    sigma = np.array(side.scores.sigma, float)[places]
    if not in_ranges:
        return sigma
    low, high = np.percentile(np.array(side.scores.values, float)[places], (2.5, 97.5))
    return sigma / (high - low) if high > low else np.full(len(places), np.nan)


def _mean(sigma: Floats, patients: Indices | None) -> Measure:
    if np.isnan(sigma).all():
        return Measure(reason="it takes a model that was trained several times")
    return bootstrap_mean(sigma, patients)


def _assess(
    side: Side,
    places: Indices,
    malignant: Flags,
    patients: Indices | None,
    sigma: Floats,
    prevalence: float | None,
) -> Assessed:
    values, threshold = np.array(side.scores.values, float)[places], side.scores.threshold
    if threshold is None:
        falling = np.sort(values[malignant])[::-1]
        threshold = float(falling[ceil(round(USUAL_SENSITIVITY * len(falling), 9)) - 1])
    calibration = None
    if side.scores.probabilities:
        calibration = calibrate(logit(values.clip(_LEAST_RISK, 1 - _LEAST_RISK)), malignant, patients)
    return Assessed(
        name=side.name,
        result=side.result.name if side.result else "",
        model=side.model,
        out_of_bag=bool(side.result and side.result.analysis is REPEATABILITY),
        values=values,
        is_category=side.reference == BIRADS,
        threshold=threshold,
        threshold_was_set_here=side.scores.threshold is None,
        auc=auc_measure(values, malignant, patients),
        accuracy=accuracy(values >= threshold, malignant, patients, prevalence),
        calibration=calibration,
        mean_sigma=_mean(sigma, patients),
    )


def _outside_variable(outside: Mapping[str, Variable], wanted: str) -> Variable:
    name = known_name(wanted, list(outside))
    if name is None:
        raise InputError(f"There is no variable '{wanted}'. These lesions have: {', '.join(outside)}.")
    return outside[name]


def _break_down(
    by: Variable, cases: list[str], first: Floats, second: Floats, malignant: Flags, patients: Indices | None
) -> Breakdown:
    def subgroup(name: str, members: Flags) -> Subgroup:
        truth, units = malignant[members], among(patients, members)
        test = compare_aucs(first[members], second[members], truth, units)
        measures = {
            "Difference in AUC": test.difference,
            "AUC of the first": auc_measure(first[members], truth, units),
            "AUC of the second": auc_measure(second[members], truth, units),
        }
        document = {
            "auc_difference": test.difference.as_json(),
            "p": test.p,
            "first": {"auc": measures["AUC of the first"].as_json()},
            "second": {"auc": measures["AUC of the second"].as_json()},
        }
        return Subgroup(name, int(members.sum()), int(truth.sum()), measures, document)

    subgroups = [subgroup(level.name, level.members) for level in levels(by, cases)]
    return Breakdown(by.name, subgroups, subgroup("All", np.ones(len(cases), bool)).measures)
