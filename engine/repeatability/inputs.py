"""This module gives a classifier a project's image features, readers' descriptors and age."""

from collections import Counter
from dataclasses import replace

import numpy as np

from sonocadx.engine.cohort.selection import select
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import some
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.outlining.features import in_sample_notes, lesion_features
from sonocadx.engine.outlining.outline import current_marks, marking_notes, outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.descriptors import term_shares
from sonocadx.engine.study.features import INPUTS, FeatureTable, Measured
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import Settings
from sonocadx.imaging.features.sets import FEATURE_SETS

_CLASSES = (Pathology.BENIGN, Pathology.MALIGNANT)


def project_table(
    project: Project, settings: Settings, n_jobs: int | None = None
) -> Job[tuple[FeatureTable, list[str]]]:
    """Give the table to analyse, and notes on it. Outlines and features that are missing are computed.

    It has a row for each view or, without image features, for each lesion.
    """
    _check(settings)
    readings = _fullest_readings(project) if "descriptors" in settings.inputs else None
    if "image" in settings.inputs:
        marks = current_marks(project, (yield from outline_pending(project, n_jobs)))
        lesions = yield from lesion_features(
            project, marks, settings.feature_set, settings.keep_flagged, n_jobs
        )
        names, notes = (
            FEATURE_SETS[settings.feature_set],
            marking_notes(project, marks, settings.keep_flagged),
        )
        notes[:0] = yield from in_sample_notes(project, marks, settings.feature_set, n_jobs)
    else:
        lesions = [
            Measured(name, lesion.patient, project.truth_of(name).pathology, [()])
            for name, lesion in project.study.lesions.items()
        ]
        names, notes = (), [f"{credit}." for credit in project.study.credits]
    lesions = select(project, settings.where).measured(lesions)
    read = _cases_read(readings) if readings else project.study.lesions.keys()
    unread = {
        lesion.name
        for lesion in lesions
        if lesion.name not in read and lesion.pathology in _CLASSES and lesion.views
    }
    table = FeatureTable.of(
        names, [lesion for lesion in lesions if lesion.name not in unread], project.study.simulated
    )
    if unread:
        table = replace(table, left_out=Counter(table.left_out) + Counter({"no reading": len(unread)}))
    if readings and table.cases:
        table = table.with_columns(_descriptors(readings, table.cases, notes))
    if "age" in settings.inputs and table.cases:
        table = table.with_columns({"age": _ages(project, table.cases, notes)})
    return table, notes


def _check(settings: Settings) -> None:
    if settings.feature_set not in FEATURE_SETS:
        raise InputError(
            f"There is no feature set '{settings.feature_set}'. Choose {' or '.join(FEATURE_SETS)}."
        )
    if not settings.inputs or not set(settings.inputs) <= set(INPUTS):
        raise InputError(f"The inputs must be one or more of: {', '.join(INPUTS)}.")


def _cases_read(readings: RatingSet) -> set[str]:
    return {rating.case for rating in readings.ratings if any(rating.terms.values())}


def _fullest_readings(project: Project) -> RatingSet:
    """Lexicons do not share their terms, so one set of readings is used: that with most lesions."""
    sets = [readings for readings in project_ratings(project) if _cases_read(readings)]
    if not sets:
        raise InputError(
            "No reader has described a lesion of this project, so descriptors cannot be an input. "
            "Hold a reading session, or leave them out."
        )
    return max(sets, key=lambda readings: len(_cases_read(readings)))


def _descriptors(readings: RatingSet, cases: tuple[str, ...], notes: list[str]) -> dict[str, Floats]:
    sittings = {(rating.reader, rating.session) for rating in readings.ratings}
    readers = sorted({reader for reader, _ in sittings})
    notes.append(
        f"Descriptors ({readings.lexicon.title}) are the share of readings that chose each term. "
        f"Readings: {len(sittings)}, by {some(readers)}."
    )
    columns: dict[str, Floats] = {}
    for descriptor in readings.lexicon.descriptors:
        shares = term_shares(descriptor, readings.ratings, cases)
        missing = np.isnan(shares[:, 0])
        if missing.all():
            notes.append(f"The descriptor '{descriptor.name}' was never assessed, and is not an input.")
            continue
        if missing.any():
            shares[missing] = shares[~missing].mean(axis=0)
            notes.append(f"Cases with no '{descriptor.name}', given the others' mean: {missing.sum()}.")
        columns |= {
            f"{descriptor.name}: {term.name}": share
            for term, share in zip(descriptor.terms, shares.T, strict=True)
            if np.ptp(share) > 1e-9
        }
    if not columns:
        raise InputError("The readers described every case alike, so the descriptors tell nothing.")
    return columns


def _ages(project: Project, cases: tuple[str, ...], notes: list[str]) -> Floats:
    """That an age is missing is no input: it tells of the records, not of the lesion."""
    ages = np.array([project.truth_of(case).age for case in cases], np.float64)
    missing = np.isnan(ages)
    if missing.all():
        raise InputError(
            "No case has an age, so age cannot be an input. Import a table with an 'age' column."
        )
    if missing.any():
        ages[missing] = median = np.median(ages[~missing])
        notes.append(f"Cases with no age, given the median of {median:g} years: {missing.sum()}.")
    return ages
