"""Outline, features and score are repeated from many clicks, and their variance is split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.variables import Variable, variable
from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.frozen_model.comparability import outline_counts
from sonocadx.engine.frozen_model.ensemble import run_settings, train
from sonocadx.engine.frozen_model.freeze import one_click_method
from sonocadx.engine.observer.readings import damage_notes, project_ratings
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.repeatability.bootstrap import SCORE_VIEWS
from sonocadx.engine.repeatability.inputs import project_table
from sonocadx.engine.results.subgroups import Breakdown, Subgroup
from sonocadx.engine.stats.components import Pooled, pool, split_variance
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.stats.rank_correlation import rank_correlation
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.storage.click_cache import read_clicks, write_clicks
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import View
from sonocadx.engine.variability.clicks import (
    MARKED,
    Click,
    Overlay,
    Repeated,
    in_tissue,
    jittered,
    overlay,
    readers_clicks,
    repeat_clicks,
)
from sonocadx.engine.variability.hard_cases import readers_trouble
from sonocadx.engine.variability.json import pooled_document
from sonocadx.engine.variability.results import SOURCES, LesionVariance, ScoredClick, Sources
from sonocadx.engine.variability.settings import DEFAULT_JITTER_MM, Settings
from sonocadx.imaging.geometry import Point

_DRAWN = 3


def find_sources(source: Project, settings: Settings, n_jobs: int | None = None) -> Job[Sources]:
    recipe, by = settings.recipe(), variable(source, settings.by) if settings.by else None
    table, notes = yield from project_table(
        source,
        replace(run_settings(recipe), where=settings.where),
        n_jobs,
    )
    ensemble = yield from train(table, recipe, settings.starts if recipe.classifier == "bnn" else 1, n_jobs)
    method = one_click_method(source, outline_counts(source, table.cases, recipe.keep_flagged))
    views = {
        view: centre
        for case in table.cases
        for view in source.study.views_of[case]
        if (centre := source.centre(view)) and (recipe.keep_flagged or not view.flagged)
    }
    read = readers_clicks(source) if settings.jitter_mm is None else {}
    if settings.jitter_mm is None and not any(len(read.get(view.id, ())) > 1 for view in views):
        settings = replace(settings, jitter_mm=DEFAULT_JITTER_MM)
        notes.insert(0, "No view has the clicks of two readings, so the clicks were jittered.")
    if not settings.jitter_mm:
        compared = {view.lesion for view in views if len(read.get(view.id, ())) > 1}
        views = {view: centre for view, centre in views.items() if view.lesion in compared}
    repeats = yield from _repeat(source, views, read, settings, method, notes, n_jobs)
    lesions = []
    for place, case in enumerate(table.cases):
        weights = ensemble.weights[~ensemble.drawn[:, place]]
        if len(weights) > 1 and any(len(repeated.clicks) > 1 for repeated in repeats[case]):
            lesions.append(_split(recipe.classifier, weights, table, place, repeats[case]))
        yield Progress("Scoring", place + 1, len(table.cases))
    if not lesions:
        raise InputError(f"{source.path}: no view has two clicks inside its tissue, so none can be compared.")
    if unclicked := len(table.cases) - len(lesions):
        notes.insert(0, f"Lesions with no view that was clicked twice, used for training only: {unclicked}.")
    overlays: dict[str, Overlay] = {}
    for lesion in sorted(lesions, key=lambda lesion: -lesion.components.click)[:_DRAWN]:
        yield Progress("Drawing the outlines that moved most", len(overlays), _DRAWN)
        overlays[lesion.name] = _most_moved(source, lesion, method, n_jobs)
    names = [lesion.name for lesion in lesions]
    patients = patient_numbers([source.study.lesions[name].patient for name in names])
    troubles = readers_trouble(project_ratings(source), names)
    sigma = np.array([lesion.sigma for lesion in lesions])
    pooled = pool(np.array([lesion.components for lesion in lesions]), settings.seed, patients)
    return Sources(
        pooled=pooled,
        correlations={name: rank_correlation(sigma, values, patients) for name, values in troubles.items()},
        breakdown=_break_down(by, lesions, pooled, patients, settings.seed) if by else None,
        settings=settings,
        method=method,
        table=table,
        lesions=lesions,
        troubles=troubles,
        overlays=overlays,
        notes=[*filter(None, [table.left_out_sentence()]), *notes, *ensemble.notes, *damage_notes(source)],
    )


def _break_down(
    by: Variable,
    lesions: Sequence[LesionVariance],
    overall: Sequence[Pooled],
    patients: Indices | None,
    seed: int,
) -> Breakdown:
    def shares(pooled: Sequence[Pooled]) -> dict[str, Measure]:
        named = zip(SOURCES, pooled, overall, strict=True)
        return {
            f"{name}'s share": source.share for name, source, everyone in named if everyone.share.value > 0
        }

    components = np.array([lesion.components for lesion in lesions])
    malignant = np.array([lesion.label == "malignant" for lesion in lesions])
    subgroups = []
    for level in levels(by, [lesion.name for lesion in lesions]):
        pooled = pool(components[level.members], seed, among(patients, level.members))
        counts = int(level.members.sum()), int(malignant[level.members].sum())
        subgroups.append(Subgroup(level.name, *counts, shares(pooled), {"overall": pooled_document(pooled)}))
    return Breakdown(by.name, subgroups, shares(overall))


def _repeat(
    project: Project,
    views: Mapping[View, Point],
    read: Mapping[int, list[Click]],
    settings: Settings,
    method: Method,
    notes: list[str],
    n_jobs: int | None,
) -> Job[dict[str, list[Repeated]]]:
    """Outline each lesion's clicks. A view that no reader clicked takes part with its marked centre.

    What is finished is kept, even on Cancel, so another classifier or subgroup need not outline it again.
    """
    stored = read_clicks(project)
    cached = dict(stored)

    def repeat(view: View) -> tuple[Repeated, int]:
        scan, wanted = project.scan(view), read.get(view.id, [])
        clicks = in_tissue(scan, wanted)
        lost = len(wanted) - len(clicks)
        if settings.jitter_mm:
            stream = f"{settings.seed} jitter {view.id}"
            clicks = jittered(scan, views[view], settings.jitter_mm, settings.clicks, stream)
            lost = settings.clicks - len(clicks)
        clicks = clicks or [Click(MARKED, views[view])]
        return repeat_clicks(view, scan, clicks, method, settings.feature_set, cached), lost

    repeats, outside = defaultdict(list), 0
    try:
        with closing(in_parallel(repeat, views, n_jobs)) as results:
            for done, (repeated, lost) in enumerate(results, 1):
                repeats[repeated.view.lesion].append(repeated)
                outside += lost
                yield Progress("Outlining each click", done, len(views))
    finally:
        if not project.read_only and any(entry is not stored.get(id_) for id_, entry in cached.items()):
            write_clicks(project, cached)
    marked = sum(repeated.clicks[0].by == MARKED for group in repeats.values() for repeated in group)
    counted = {
        "Clicks outside the tissue, left out": outside,
        "Views that nobody clicked, taken at their marked centre": marked,
    }
    notes += count_notes(counted)
    return repeats


def _split(
    classifier: str, weights: Floats, table: FeatureTable, place: int, views: Sequence[Repeated]
) -> LesionVariance:
    """Split one lesion's variance. `weights` are those of the training sets that left it out."""
    score, (sets, starts, _) = SCORE_VIEWS[classifier], weights.shape
    outputs = score(weights.reshape(sets * starts, -1), np.vstack([repeated.values for repeated in views]))
    clicks = [(repeated.view.id, *click) for repeated in views for click in repeated.clicks]
    mean, sigma = mean_and_sd(score(weights[:, 0], table.views_of(place)).mean(axis=1))
    return LesionVariance(
        name=table.cases[place],
        label=table.label(place),
        training_sets=sets,
        mean=mean,
        sigma=sigma,
        components=split_variance(outputs.reshape(sets, starts, -1), np.array([view for view, *_ in clicks])),
        dice=float(np.mean([overlap for repeated in views for overlap in repeated.overlaps])),
        clicks=[
            ScoredClick(*click, output)
            for click, output in zip(clicks, outputs.mean(axis=0).tolist(), strict=True)
        ],
    )


def _most_moved(project: Project, lesion: LesionVariance, method: Method, n_jobs: int | None) -> Overlay:
    """Outline the view whose outputs differ most."""
    by_view = defaultdict(list)
    for click in lesion.clicks:
        by_view[click.view].append(click)
    view = max(
        by_view, key=lambda id_: (np.ptp([scored.output for scored in by_view[id_]]), len(by_view[id_]))
    )
    clicks = [Click(scored.by, scored.point) for scored in by_view[view]]
    return overlay(project, project.study.view_by_id[view], clicks, method, n_jobs)


def lesion_overlays(project: Project, outcome: Outcome, lesion: str) -> list[Overlay]:
    """Outline the stored clicks again, in each of a lesion's views that the project still has."""
    found = next((entry for entry in outcome.document["lesions"] if entry["case"] == lesion), None)
    if found is None:
        raise InputError(f"The lesion '{lesion}' is not among those whose clicks were repeated.")
    by_view = defaultdict(list)
    for click in found["clicks"]:
        by_view[click["view"]].append(
            Click(f"{click['by']}: {click['output']:.2f}", Point(click["y"], click["x"]))
        )
    views, method = project.study.view_by_id, Method(outcome.document["method"])
    # On one thread, since the window is drawing the rest of the result meanwhile.
    return [
        overlay(project, views[id_], clicks, method, 1) for id_, clicks in by_view.items() if id_ in views
    ]
