"""The planner runs the repeatability study again and again, over sample sizes or training prevalences."""

from contextlib import closing
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import NOT_DRAWN, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.repeatability.checks import Units, check_cases, check_settings, plan, too_small
from sonocadx.engine.repeatability.results import ClassifierResults, Results
from sonocadx.engine.repeatability.run import analyse_table, load_table
from sonocadx.engine.sample_size.settings import (
    AIMS,
    LEAST_ITERATIONS,
    MAX_STEPS,
    MAX_SUBSETS,
    SWEEPS,
    Scatter,
    Settings,
    Step,
    Sweep,
)
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.stats.resampling import draw_stratum, iteration_keys
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study import runs
from sonocadx.engine.study.features import FeatureTable

_RUNGS, _HANDFUL = 6, 10
_PREVALENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


class _Task(NamedTuple):
    at: float
    subset: int
    """Subsets count from 1, and 0 is all the cases."""


def sweep(
    source: Project | Path, settings: Settings, n_jobs: int | None = None, scheduler: str | None = None
) -> Job[Sweep]:
    _check(settings)
    table, notes = yield from load_table(source, _study_settings(settings), n_jobs)
    try:
        tasks = _tasks(table, settings, notes)
    except InputError as error:
        raise InputError(f"{source}: {error}" if isinstance(source, Path) else str(error)) from None
    steps = yield from _sweep(table, settings, tasks, notes, n_jobs, scheduler)
    return Sweep(settings, table, steps, list(dict.fromkeys(notes)))


def _sweep(
    table: FeatureTable,
    settings: Settings,
    tasks: list[_Task],
    notes: list[str],
    n_jobs: int | None,
    scheduler: str | None,
) -> Job[list[Step]]:
    """A size below the table's is studied as if its cases were all there were, in several random subsets.

    The paper's protocols draw a new subset in each iteration. That adds the variance between subsets to σ,
    so they do not tell what a study of that size would find.
    """
    cases, common = len(table.cases), _study_settings(settings)
    units = Units.of(table, settings.by_patient)
    costs = [int(task.at) if task.subset else cases for task in tasks]
    found: dict[float, dict[str, list[Scatter]]] = {}
    ranges: dict[str, float] = {}
    for place, task in enumerate(tasks):
        part = _subset(table, units, task, settings.seed) if task.subset else table
        wanted = replace(
            common,
            protocols=(runs.Protocol(len(part.cases), settings.iterations),),
            seed=settings.seed ^ task.subset,
            training_prevalence=None if settings.sweep == "n" else task.at,
        )
        try:
            plan(part, wanted)
        except InputError as error:  # By chance, a feature may be constant in a small subset.
            notes.append(f"A subset of {task.at} cases was left out. {error}")
            continue
        job = analyse_table(part, wanted, n_jobs, scheduler)
        results = yield from _share(job, sum(costs[:place]), costs[place], sum(costs))
        for name, fitted in results.protocols[0].classifiers.items():
            if not task.subset:
                ranges[name] = fitted.output_range
            found.setdefault(task.at, {}).setdefault(name, []).append(_study(fitted, ranges[name]))
            if (fitted.tests < 2).any():
                notes.append("Cases tested fewer than twice have no σ, and are not in its mean.")
    return [Step(at, found[at]) for at in sorted(found)]


def _check(settings: Settings) -> None:
    check_settings(_study_settings(settings))
    for what, chosen, known in (("sweep", settings.sweep, SWEEPS), ("measure", settings.measure, AIMS)):
        if chosen not in known:
            raise InputError(f"There is no {what} '{chosen}'. Choose {' or '.join(known)}.")
    if not 0 < settings.limit < 1:
        raise InputError(f"The target must be a fraction between 0 and 1, not {settings.limit:g}.")
    if settings.iterations < LEAST_ITERATIONS:
        raise InputError(f"A 95 % interval takes at least {LEAST_ITERATIONS} iterations.")
    if not 2 <= settings.subsets <= MAX_SUBSETS:
        raise InputError(f"The subsets at each size must number from 2 to {MAX_SUBSETS}.")
    if max(len(settings.sizes), len(settings.prevalences)) > MAX_STEPS:
        raise InputError(f"A sweep can have at most {MAX_STEPS} steps.")
    if settings.prevalences if settings.sweep == "n" else settings.sizes:
        raise InputError("A sweep is over sizes or over prevalences, not both.")
    if not 0.01 <= settings.validation_width <= 0.5:
        raise InputError(
            f"The validation's width must be from 0.01 to 0.5, not {settings.validation_width:g}."
        )
    stated = [] if settings.validation_prevalence is None else [settings.validation_prevalence]
    for share in (*settings.prevalences, *stated):
        if not 0.01 <= share <= 0.99:
            raise InputError(f"A prevalence must be a fraction from 0.01 to 0.99, not {share:g}.")


def _study_settings(settings: Settings) -> runs.Settings:
    return runs.Settings(
        classifiers=settings.classifiers,
        seed=settings.seed,
        sensitivity=settings.sensitivity,
        by_patient=settings.by_patient,
        keep_flagged=settings.keep_flagged,
        feature_set=settings.feature_set,
        inputs=settings.inputs,
        select=settings.select,
        where=settings.where,
    )


def _tasks(table: FeatureTable, settings: Settings, notes: list[str]) -> list[_Task]:
    check_cases(table)
    everyone = runs.Protocol(len(table.cases), settings.iterations)
    notes += plan(table, replace(_study_settings(settings), protocols=(everyone,)))[1]
    units = Units.of(table, settings.by_patient)
    return (
        _size_tasks(units, settings) if settings.sweep == "n" else _prevalence_tasks(units, settings, notes)
    )


def _size_tasks(units: Units, settings: Settings) -> list[_Task]:
    """All the cases come first, as they give r."""
    cases = len(units.of_case)
    for n in settings.sizes:
        if n > cases:
            raise InputError(f"The size {n} is more than the {cases} cases there are. Set a target instead.")
        if cause := too_small(units, n, None):
            raise InputError(f"The size {n} cannot be studied: {cause}.")
    sizes = settings.sizes or _ladder(units)
    subsets = range(1, settings.subsets + 1)
    return [_Task(cases, 0), *(_Task(n, subset) for n in sorted({*sizes} - {cases}) for subset in subsets)]


def _ladder(units: Units) -> list[int]:
    """Go down to an eighth of the cases, but not so far that the rarer class is a handful."""
    cases, rarer = len(units.of_case), min(units.malignant.sum(), (~units.malignant).sum())
    lowest = int(cases * np.clip(_HANDFUL / rarer, 1 / 8, 1 / 2))
    least = next(n for n in range(lowest, cases + 1) if not too_small(units, n, None))
    return [round(n) for n in np.geomspace(least, cases, _RUNGS)]


def _prevalence_tasks(units: Units, settings: Settings, notes: list[str]) -> list[_Task]:
    tasks = []
    for share in sorted({*settings.prevalences} or _PREVALENCES):
        if not (cause := too_small(units, len(units.of_case), share)):
            tasks.append(_Task(share, 0))
        elif settings.prevalences:
            raise InputError(f"A training prevalence of {100 * share:g} % cannot be studied: {cause}.")
        else:
            notes.append(f"A training prevalence of {100 * share:g} % was left out: {cause}.")
    return tasks


def _subset(table: FeatureTable, units: Units, task: _Task, seed: int) -> FeatureTable:
    """Draw lesions without replacement, keeping the prevalence."""
    drawn = np.full((1, len(units.malignant)), NOT_DRAWN, np.int32)
    for place, stratum in enumerate(units.strata(int(task.at), None)):
        keys = iteration_keys(f"{seed} plan {task.at} {task.subset} {place}", 1)
        draw_stratum(drawn, keys, stratum.members, stratum.subset, 0)
    chosen = drawn[0, units.of_case] != NOT_DRAWN
    views: Indices = np.diff(table.starts)
    return replace(
        table,
        cases=tuple(compress(table.cases, chosen)),
        patients=tuple(compress(table.patients, chosen)),
        malignant=table.malignant[chosen],
        starts=np.cumsum([0, *views[chosen]], dtype=np.int64),
        values=table.values[np.repeat(chosen, views)],
    )


def _share(job: Job[Results], before: int, cost: int, total: int) -> Job[Results]:
    """Report a study's progress as its part of the whole sweep's."""
    with closing(job):
        try:
            while True:
                step = next(job)
                yield Progress("Planning", before + cost * step.done // max(step.total, 1), total)
        except StopIteration as stop:
            results: Results = stop.value
            return results


def _study(fitted: ClassifierResults, output_range: float) -> Scatter:
    held = fitted.at_sensitivity.held.sensitivity
    return Scatter(
        float(ratio(fitted.mean_sigma, output_range)), fitted.mean_sigma, *fitted.auc, held.high - held.low
    )
