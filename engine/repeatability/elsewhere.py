"""A model can be retrained elsewhere: this module writes our draws for it, and takes its predictions back."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.of_tables import TableVariables
from sonocadx.engine.core.arrays import Counts, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.instability.outcome import instability_outcome
from sonocadx.engine.instability.predictions import read_predictions
from sonocadx.engine.instability.results import Retrainings, are_risks
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.repeatability.bootstrap import Draws, trials_of
from sonocadx.engine.repeatability.checks import check_cases, check_settings, patient_warnings, plan_draws
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.repeatability.run import new_run, noted
from sonocadx.engine.repeatability.sources import (
    Loaded,
    ViewsByLesion,
    from_table,
    joined,
    lesions_table,
    load,
)
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.stats.sets import Sets
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import OWN_MODEL, PREDICTIONS, Iterations, Protocol, Settings
from sonocadx.engine.tables.features import CaseTable, read_feature_rows
from sonocadx.engine.tables.reading import MAX_ROWS

RESAMPLES_HEADER = ("iteration", "case", "count")
_USUAL_THRESHOLD = 0.5


class Resamples(NamedTuple):
    table: FeatureTable
    counts: Counts
    """Iterations × cases."""
    notes: list[str]

    def rows(self) -> Iterator[tuple[int, str, int]]:
        for iteration, counts in enumerate(self.counts.tolist(), 1):
            for case, count in zip(self.table.cases, counts, strict=True):
                yield iteration, case, count


def draw_resamples(
    source: Source, settings: Settings, iterations: int, n_jobs: int | None = None
) -> Job[Resamples]:
    """Draw the training sets that a run of all the cases would have, with these settings."""
    if isinstance(source, Project):
        table, notes, _ = yield from load(source, settings, n_jobs)
        if not table.cases and not settings.features:
            everyone: ViewsByLesion = {name: [()] for name in source.study.lesions}
            table = lesions_table(source, (), everyone, settings.where)
            notes = ["No lesion is marked, so all that have a pathology were drawn."]
    else:
        table, notes, _ = from_table(read_feature_rows(source, least=0), settings)
    check_cases(table)
    protocol = Protocol(len(table.cases), iterations)
    check_settings(settings := replace(settings, protocols=(protocol,)))
    if iterations * len(table.cases) >= MAX_ROWS:
        raise InputError(
            f"Iterations × cases is past the limit of {MAX_ROWS:,} rows. Ask for fewer iterations."
        )
    settings, _ = plan_draws(table, settings)
    notes += filter(None, [table.left_out_sentence(), *patient_warnings(table, settings)])
    return Resamples(table, Draws(table, settings).draw(protocol, slice(0, iterations)), notes)


def prediction_settings(
    path: Path, threshold: float | None, sensitivity: float, where: str, by: str
) -> Settings:
    thresholds = {} if threshold is None else {OWN_MODEL: threshold}
    return Settings(predictions=str(path), thresholds=thresholds, sensitivity=sensitivity, where=where, by=by)


def study_predictions(
    settings: Settings, project: Project | None = None, author: str = ""
) -> Job[Results | Outcome]:
    """Analyse `settings.predictions` as a run of our own, which is stored if there is a project.

    Without the pathology there is no run, but only the outcome of the instability measures.
    """
    yield Progress("Reading the predictions", 0, 0)
    check_settings(settings := replace(settings, classifiers=(OWN_MODEL,), protocols=()), [OWN_MODEL])
    read = read_predictions(Path(settings.predictions))
    if not project and {lesion.pathology for lesion in read.lesions} != {
        Pathology.BENIGN,
        Pathology.MALIGNANT,
    }:
        return _unlabelled(read, settings)
    loaded = joined(project, read, settings) if project else from_table(read, settings)
    table = loaded.table
    if len(table.values) > len(table.cases):
        raise InputError(f"{settings.predictions}: two of its cases name the same lesion of the project.")
    if not 0 < table.malignant.sum() < len(table.cases):
        raise InputError(
            f"{settings.predictions}: it takes both classes. {table.left_out_sentence()}".strip()
        )
    original, scores = table.values[:, 0], np.ascontiguousarray(table.values[:, 1:].T)
    _check_threshold(settings, scores)
    sets = Sets.of(~np.isnan(scores), table.malignant)
    trials = trials_of(sets.pick(scores), sets, settings, np.full(len(scores), np.nan), np.empty((0, 0)))
    settings = replace(settings, protocols=(Protocol(len(table.cases), len(scores)),))
    bare = Loaded(replace(table, names=(), values=table.values[:, :0]), loaded.notes, loaded.variable)
    run = replace(
        new_run(bare, settings, PREDICTIONS, author),
        iterations=(Iterations(sets.sizes, sets.cases, {OWN_MODEL: trials}),),
        original=None if np.isnan(original).all() else original,
    )
    if project and project.read_only:
        run = noted(run, f"This run was not stored, because {project.read_only}.")
    elif project:
        project.save_run(run)
    return summarise(run)


def _check_threshold(settings: Settings, scores: Floats) -> None:
    threshold = settings.thresholds.get(OWN_MODEL)
    if threshold is not None and are_risks(scores) and not 0 <= threshold <= 1:
        raise InputError(f"The scores are from 0 to 1, so the threshold must be too, and not {threshold:g}.")


def _unlabelled(read: CaseTable, settings: Settings) -> Outcome:
    path, notes = read.table.path, sorted(read.table.notes)
    if settings.by:
        raise InputError(f"{path}: a breakdown needs a label for each case, or a project that has them.")
    selection = TableVariables(path).select(list(read.rows), settings.where)
    lesions = [lesion for lesion in read.lesions if lesion.name not in selection.left_out]
    notes += selection.notes
    values = np.array([lesion.views[0] for lesion in lesions]).T
    _check_threshold(settings, values[1:])
    notes.append(
        "There is no AUC, which needs every case labelled as benign or malignant, and both to occur."
    )
    if OWN_MODEL not in settings.thresholds:
        if not are_risks(values[1:]):
            raise InputError(f"{path}: the scores are not probabilities and lack labels. Give a --threshold.")
        notes.append(f"Without labels, the decision threshold was taken as {_USUAL_THRESHOLD}.")
    retrainings = Retrainings.of(
        values[1:],
        model=OWN_MODEL,
        cases=[lesion.name for lesion in lesions],
        patients=[lesion.patient for lesion in lesions],
        malignant=None,
        threshold=settings.thresholds.get(OWN_MODEL, _USUAL_THRESHOLD),
        reference=values[0],
        risks=are_risks(values[1:]),
    )
    return instability_outcome(retrainings, notes, read.simulated)
