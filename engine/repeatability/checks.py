"""This module decides whether a run can be made from these cases, and says plainly why not."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.classifiers.width import (
    CASES_PER_FEATURE,
    NARROW,
    dependent_features,
    is_wide,
    shrinks_below,
    too_few_cases,
)
from sonocadx.engine.core.arrays import Flags, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.study.features import FeatureTable, flagged_warning, is_radiomics
from sonocadx.engine.study.runs import (
    CLASSIFIERS,
    DEFAULT_CLASSIFIERS,
    MAX_SEED,
    PROBABILITIES,
    Protocol,
    Settings,
    classifier_title,
)

MIN_PER_CLASS = 5
MAX_ITERATIONS = 1_000_000
MAX_RESULTS = 5_000_000
MAX_FITS = 2_000_000
MAX_PROTOCOLS = 32
SHRANK = "LDA shrank its covariance"
_CASES_PER_INPUT = 5


class Stratum(NamedTuple):
    members: Indices
    subset: int
    training: int


class Units(NamedTuple):
    """The units that are drawn are cases, or patients. A patient with any cancer counts as malignant."""

    of_case: Indices
    malignant: Flags
    noun: str

    @classmethod
    def of(cls, table: FeatureTable, by_patient: bool | None) -> "Units":
        if not by_patient or (of_case := patient_numbers(table.patients)) is None:
            return cls(np.arange(len(table.cases)), table.malignant, "patient" if by_patient else "case")
        return cls(of_case, np.bincount(of_case, table.malignant) > 0, "patient")

    def strata(self, n: int, prevalence: float | None) -> tuple[Stratum, Stratum]:
        """Give the malignant and the benign part of a sample of n cases."""
        size = _nearest(n * len(self.malignant) / len(self.of_case))
        subset = _nearest(size * self.malignant.mean())
        training = subset if prevalence is None else _nearest(size * prevalence)
        return (
            Stratum(np.flatnonzero(self.malignant), subset, training),
            Stratum(np.flatnonzero(~self.malignant), size - subset, size - training),
        )


def _nearest(value: float) -> int:
    return int(value + 0.5)


def paper_protocols(cases: int) -> tuple[Protocol, ...]:
    return Protocol(cases, 1000), Protocol(cases, 500), Protocol(cases // 2, 1000), Protocol(cases // 5, 2500)


def features_kept(table: FeatureTable, settings: Settings) -> int | None:
    """Say how many a training set may choose. A rare descriptor is constant in some, and is dropped there."""
    return settings.select or (
        len(table.names) if "descriptors" in settings.inputs and not is_wide(table) else None
    )


def plan(
    table: FeatureTable, settings: Settings, brought: Collection[str] = ()
) -> tuple[Settings, list[str]]:
    """Give the settings with their protocols filled in, and notes on what had to be left out."""
    check_settings(settings, brought)
    check_cases(table)
    _check_features(table, settings)
    settings, notes = _without_wide_network(table, settings, brought)
    if not (settings.select or is_wide(table)) and len(table.names) > max(
        4, len(table.cases) / _CASES_PER_INPUT
    ):
        notes.append(
            f"{len(table.names)} inputs for {len(table.cases)} cases will overfit. "
            "Consider letting each training set choose a few (Features to keep, or --select)."
        )
    settings, on_draws = plan_draws(table, settings)
    notes += on_draws
    _check_size(table, settings.protocols, len(settings.classifiers))
    if "lda" not in brought and (shrunk := shrunk_protocols(table, settings)):
        where = "" if len(shrunk) == len(settings.protocols) else f" for {'; '.join(map(str, shrunk))}"
        notes.append(
            f"{SHRANK} (Ledoit–Wolf, in each training set){where}: its "
            f"{settings.select or len(table.names):,} features are too many for the lesions, "
            "or follow from each other."
        )
    return settings, notes


def plan_draws(table: FeatureTable, settings: Settings) -> tuple[Settings, list[str]]:
    """Settle what is drawn, and which protocols have enough of it."""
    if settings.by_patient is None:
        settings = replace(settings, by_patient=patient_numbers(table.patients) is not None)
    units, protocols, notes = Units.of(table, settings.by_patient), [], []
    if settings.by_patient and not any(table.patients):
        notes.append("No case has a patient, so each case was drawn as a patient of its own.")
    for protocol in dict.fromkeys(settings.protocols or paper_protocols(len(table.cases))):
        if protocol.n > len(table.cases):
            raise InputError(
                f"The protocol {protocol} needs more cases than the {len(table.cases)} there are."
            )
        if not (cause := too_small(units, protocol.n, settings.training_prevalence)):
            protocols.append(protocol)
        elif settings.protocols or not protocols:
            raise InputError(f"The protocol {protocol} cannot be run: {cause}.")
        else:
            notes.append(f"The protocol {protocol} was left out: {cause}.")
    return replace(settings, protocols=tuple(protocols)), notes


def patient_warnings(table: FeatureTable, settings: Settings) -> list[str]:
    """Warn if a patient's lesions can fall on both sides of a split."""
    if settings.by_patient or (patients := patient_numbers(table.patients)) is None:
        return []
    return [
        f"Patients with several lesions: {np.count_nonzero(np.bincount(patients) > 1):,}. Lesions were "
        "drawn one by one, so a patient can be in both the training and the test set, which flatters the "
        "AUC and σ. Draw whole patients (--by-patient) to prevent it."
    ]


def shrunk_protocols(table: FeatureTable, settings: Settings) -> list[Protocol]:
    """List the protocols in which LDA shrinks its covariance."""
    if "lda" not in settings.classifiers:
        return []
    if keep := features_kept(table, settings):
        return [p for p in settings.protocols if keep > NARROW and p.n < CASES_PER_FEATURE * keep]
    below = shrinks_below(table)
    return [protocol for protocol in settings.protocols if protocol.n < below]


def _without_wide_network(
    table: FeatureTable, settings: Settings, brought: Collection[str]
) -> tuple[Settings, list[str]]:
    """The network's cost grows with the cube of its inputs, so a wide run has another usual pair."""
    inputs = settings.select or len(table.names)
    if "bnn" not in settings.classifiers or "bnn" in brought or inputs <= NARROW:
        return settings, []
    cause = f"The neural network takes {NARROW} features at most, and there are {inputs:,}."
    if settings.classifiers != DEFAULT_CLASSIFIERS or "bnn" in settings.thresholds:
        raise InputError(f"{cause} Choose ridge, or let each training set keep a few (--select).")
    return replace(settings, classifiers=("lda", "ridge")), [f"{cause} Ridge regression took its place."]


def check_settings(settings: Settings, brought: Collection[str] = ()) -> None:
    """Check what can be checked without the cases. `brought` names the user's own estimators."""
    known = ", ".join(CLASSIFIERS)
    if not settings.classifiers:
        raise InputError(f"Choose at least one classifier: {known}.")
    for name in settings.classifiers:
        if name not in CLASSIFIERS and name not in brought:
            raise InputError(f"There is no classifier '{name}'. Choose from {known}.")
    for name, threshold in settings.thresholds.items():
        if name not in settings.classifiers or not np.isfinite(threshold):
            raise InputError(
                f"The threshold {name}={threshold} is not a number for a classifier of this run."
            )
        if name in PROBABILITIES and name not in brought and not 0 <= threshold <= 1:
            raise InputError(
                f"{classifier_title(name)} gives a probability, so its threshold must be from 0 to 1."
            )
    if settings.select is not None and settings.select < 1:
        raise InputError("Choose 1 or more features in each training set.")
    if len(settings.protocols) > MAX_PROTOCOLS:
        raise InputError(f"A run can have at most {MAX_PROTOCOLS} protocols.")
    for protocol in settings.protocols:
        if protocol.n < 1 or not 2 <= protocol.iterations <= MAX_ITERATIONS:
            raise InputError(
                f"The protocol {protocol} needs n above 0 and from 2 to {MAX_ITERATIONS:,} iterations."
            )
    for name in ("sensitivity", "specificity", "training_prevalence"):
        if (share := getattr(settings, name)) is not None and not 0.01 <= share <= 1:
            raise InputError(
                f"The {name.replace('_', ' ')} must be a fraction from 0.01 to 1, not {share:g}."
            )
    if not 0 <= settings.seed <= MAX_SEED:
        raise InputError(f"The seed must be a whole number from 0 to {MAX_SEED}.")
    if settings.block_size is not None and settings.block_size < 2:
        raise InputError("A block of the profile needs at least 2 cases.")


def _check_size(table: FeatureTable, protocols: Collection[Protocol], classifiers: int) -> None:
    """Bound what even a large run keeps in memory: a tally for each case, and the weights of each fit."""
    if (results := len(table.cases) * len(protocols) * classifiers) > MAX_RESULTS:
        raise InputError(
            f"Cases × protocols × classifiers is {results:,}, past the limit of {MAX_RESULTS:,}. "
            "Run fewer protocols or classifiers at a time."
        )
    fits = classifiers * sum(protocol.iterations for protocol in protocols)
    _check_fits(table, fits, MAX_FITS * 4 // int(np.clip(len(table.names), 4, NARROW)))


def check_weights(table: FeatureTable, settings: Settings) -> None:
    """A run that is too large to keep its outputs keeps a weight for each feature of each fit."""
    fits = len(settings.classifiers) * sum(protocol.iterations for protocol in settings.protocols)
    _check_fits(table, fits, MAX_FITS * 4 // max(4, len(table.names)))


def _check_fits(table: FeatureTable, fits: int, limit: int) -> None:
    if fits > limit:
        raise InputError(
            f"Iterations × classifiers is {fits:,}, past the limit of {limit:,} for "
            f"{count_of(len(table.names), 'feature')}. Ask for fewer iterations."
        )


def check_cases(table: FeatureTable) -> None:
    malignant = int(table.malignant.sum())
    benign = len(table.cases) - malignant
    if not table.cases:
        cause = "There are no cases to analyse. Each needs a marked view and a known pathology."
    elif not malignant or not benign:
        only = "malignant" if malignant else "benign"
        cause = (
            f"There is only one class: all cases are {only}. A classifier needs benign and malignant cases."
        )
    elif min(malignant, benign) < MIN_PER_CLASS:
        cause = f"Too few cases: {malignant} malignant and {benign} benign. It takes {MIN_PER_CLASS} of each."
    else:
        return
    flagged = flagged_warning(table.left_out, len(table.cases))
    raise InputError(" ".join(filter(None, [cause, table.left_out_sentence(), flagged])))


def _check_features(table: FeatureTable, settings: Settings) -> None:
    if (settings.select or 0) > len(table.names):
        raise InputError(
            f"{settings.select} features cannot be chosen from the {len(table.names)} there are."
        )
    for name, values in zip(table.names, table.values.T, strict=True):
        if np.abs(values).max() > 1e100:
            raise InputError(f"The feature '{name}' has a value beyond 1e100, too large to compute with.")
        if not is_wide(table) and np.ptp(values) <= max(1e-12 * np.abs(values).max(), 1e-100):
            raise InputError(
                f"The feature '{name}' is constant ({values[0]:g} in every view), so it tells nothing."
            )
    if "lda" not in settings.classifiers or features_kept(table, settings):
        return
    # Among a few features chosen by hand, one that repeats the others is a slip. Among many, it is usual.
    by_hand = not (is_wide(table) or too_few_cases(table) or is_radiomics(table.names))
    if by_hand and (dependent := dependent_features(table)).size:
        raise InputError(
            f"The feature '{table.names[dependent[0]]}' follows exactly from the label and the features "
            "before it, so LDA cannot be fitted. Remove it, or add cases."
        )


def too_small(units: Units, n: int, prevalence: float | None) -> str:
    for stratum, label in zip(units.strata(n, prevalence), ("malignant", "benign"), strict=True):
        if (size := min(stratum.subset, stratum.training)) < MIN_PER_CLASS:
            return (
                f"it would draw {count_of(size, f'{label} {units.noun}')}, too few (it takes {MIN_PER_CLASS})"
            )
    return ""
