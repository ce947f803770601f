"""A classifier is trained on bootstrap training sets, and the fits are kept to score other views."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.repeatability.bootstrap import MODELS, Bootstrap
from sonocadx.engine.repeatability.checks import plan
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import MAX_CELLS, Recipe
from sonocadx.engine.study.runs import Protocol, Settings


class Ensemble(NamedTuple):
    weights: Floats
    """These are training sets × starts × weights."""
    drawn: Flags
    """These are training sets × cases."""
    chosen: Flags
    """These are training sets × features."""
    notes: Sequence[str]


def run_settings(recipe: Recipe, cases: int = 0) -> Settings:
    """Give the settings of the repeatability run that fits the very same models."""
    return Settings(
        classifiers=(recipe.classifier,),
        protocols=(Protocol(cases, recipe.members),) if cases else (),
        seed=recipe.seed,
        by_patient=recipe.by_patient,
        keep_flagged=recipe.keep_flagged,
        feature_set=recipe.feature_set,
        select=recipe.select,
    )


def train(table: FeatureTable, recipe: Recipe, starts: int = 1, n_jobs: int | None = None) -> Job[Ensemble]:
    settings, notes = plan(table, run_settings(recipe, len(table.cases)))
    if recipe.members * starts * len(table.values) > MAX_CELLS:
        raise InputError(
            f"{recipe.members * starts:,} fits of {len(table.values):,} views are past the limit of "
            f"{MAX_CELLS:,} outputs. Ask for fewer training sets."
        )
    protocol, bootstrap = settings.protocols[0], Bootstrap(table, settings)
    model = MODELS[recipe.classifier](table)
    purposes = ["start", *(f"start {number}" for number in range(2, starts + 1))]

    def fit(batch: slice) -> tuple[Floats, Flags, Flags]:
        counts = bootstrap.draw(protocol, batch)
        masks = bootstrap.masks(counts)
        fits = [model.fit(counts, bootstrap.keys(protocol, purpose, batch), masks) for purpose in purposes]
        chosen = np.ones((len(counts), len(table.names)), bool) if masks is None else masks
        return np.stack(fits, axis=1), counts > 0, chosen

    parts, done = [], 0
    with closing(in_parallel(fit, bootstrap.batches(protocol), n_jobs)) as results:
        for part in results:
            parts.append(part)
            done += len(part[0])
            yield Progress("Training", done, recipe.members)
    weights, drawn, chosen = map(np.concatenate, zip(*parts, strict=True))
    fitted = np.isfinite(weights).all(axis=(1, 2))
    if fitted.mean() < 0.5:
        raise InputError(
            "Most training sets could not be fitted: they have too few cases for this many features. "
            "Select fewer features."
        )
    if not fitted.all():
        notes.append(f"Training sets that could not be fitted, left out: {(~fitted).sum()}.")
    return Ensemble(weights[fitted], drawn[fitted], chosen[fitted], notes)
