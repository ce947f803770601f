"""A model is trained on a project or a features table, and saved as one file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.frozen_model.comparability import (
    EMBEDDING,
    NETWORK,
    embedding_digest,
    network_digest,
    outline_counts,
    view_fingerprints,
)
from sonocadx.engine.frozen_model.ensemble import run_settings, train
from sonocadx.engine.frozen_model.near_copies import training_signatures
from sonocadx.engine.frozen_model.saved import lesion_log_ratios
from sonocadx.engine.repeatability.run import load_table
from sonocadx.engine.stats import roc
from sonocadx.engine.storage.model_file import check_target, write_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import IN_SAMPLE, FeatureTable
from sonocadx.engine.study.frozen import FrozenModel, Provenance, Recipe, Thresholds
from sonocadx.engine.study.marks import AUTOMATIC, Method
from sonocadx.engine.study.records import Stamp
from sonocadx.imaging.features.sets import FEATURE_SETS, VERSION
from sonocadx.imaging.scan import Pixels


def freeze(
    source: Project | Path, recipe: Recipe, n_jobs: int | None = None, author: str = "", where: str = ""
) -> Job[FrozenModel]:
    table, notes = yield from load_table(source, replace(run_settings(recipe), where=where), n_jobs)
    try:
        ensemble = yield from train(table, recipe, n_jobs=n_jobs)
    except InputError as error:
        raise InputError(f"{source.path if isinstance(source, Project) else source}: {error}") from None
    weights = ensemble.weights[:, 0]
    provenance = Provenance(
        stamp=Stamp.now(author),
        versions=versions_of("numpy", "numba"),
        inputs_hash=table.digest(),
        method=Method.LEARNED,
        outlines={},
        feature_version=VERSION,
        credits=(),
    )
    pixels: dict[str, int] = {}
    signatures: dict[str, Pixels] = {}
    if isinstance(source, Project):
        in_sample = any(note.startswith(IN_SAMPLE) for note in notes)
        provenance = _of_project(provenance._replace(in_sample=in_sample), source, table, recipe)
        for place, case in enumerate(table.cases):
            pixels |= dict.fromkeys(view_fingerprints(source, source.study.views_of[case]), place)
        signatures = yield from training_signatures(source, table.cases, n_jobs)
    else:
        # No import has checked a table's case names, which may well be patients' numbers.
        table = replace(table, cases=tuple(f"case {place}" for place in range(1, len(table.cases) + 1)))
        fitting = [name for name, names in FEATURE_SETS.items() if names == table.names]
        recipe = replace(recipe, feature_set=fitting[0]) if fitting else recipe
    if table.names == FEATURE_SETS["deep"]:
        provenance = provenance._replace(versions={**provenance.versions, EMBEDDING: embedding_digest()})
    scores = lesion_log_ratios(recipe.classifier, weights, table.values, table.starts.tolist(), table)
    cancers = roc.sort_class(scores, ~ensemble.drawn, table.malignant)
    benign = roc.sort_class(scores, ~ensemble.drawn, ~table.malignant)
    return FrozenModel(
        recipe=recipe,
        provenance=provenance,
        table=replace(table, patients=("",) * len(table.cases)),
        pixels=pixels,
        weights=np.ascontiguousarray(weights),
        drawn=ensemble.drawn,
        usage=ensemble.chosen.mean(axis=0),
        thresholds=Thresholds(
            float(np.nanmedian(roc.sensitivity_threshold(cancers, recipe.sensitivity))),
            float(np.nanmedian(roc.specificity_threshold(benign, recipe.specificity))),
        ),
        signatures=signatures,
        notes=[*filter(None, [table.left_out_sentence()]), *notes, *ensemble.notes],
    )


def _of_project(provenance: Provenance, project: Project, table: FeatureTable, recipe: Recipe) -> Provenance:
    outlines = outline_counts(project, table.cases, recipe.keep_flagged)
    network = {NETWORK: network_digest()} if Method.LEARNED in outlines else {}
    return provenance._replace(
        versions={**provenance.versions, **network},
        method=one_click_method(project, outlines),
        outlines=outlines,
        credits=project.study.credits_of(table.cases),
    )


def freeze_to(
    path: Path,
    source: Project | Path,
    recipe: Recipe,
    n_jobs: int | None = None,
    author: str = "",
    where: str = "",
) -> Job[FrozenModel]:
    check_target(path)
    model = yield from freeze(source, recipe, n_jobs, author, where)
    write_model(path, model)
    if isinstance(source, Project) and not source.read_only:
        source.record("model", model.digest, str(model), author)
    return model


def one_click_method(project: Project, outlines: dict[str, int]) -> Method:
    """Name the automatic method that made most of the outlines."""
    return next((Method(name) for name in outlines if name in AUTOMATIC), project.method)
