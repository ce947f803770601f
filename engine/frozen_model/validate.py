"""External validation: a frozen model against the pathology of another project or a features table."""

from dataclasses import replace
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import some
from sonocadx.engine.frozen_model.analysis import Settings
from sonocadx.engine.frozen_model.comparability import method_notes, require_image_features, view_fingerprints
from sonocadx.engine.frozen_model.ensemble import run_settings
from sonocadx.engine.frozen_model.opinion import Scorer
from sonocadx.engine.frozen_model.validation_tables import validation_outcome
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.repeatability.run import load_table
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.model_file import read_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.tables.reading import column_key


def analyse(source: Project | Path, settings: Settings, n_jobs: int | None = None) -> Job[Outcome]:
    scorer = Scorer(read_model(Path(settings.model)), settings.prevalence)
    if not settings.cohort:
        return (yield from _validate(scorer, source, n_jobs))
    with project_or_table(Path(settings.cohort)) as other:
        outcome = yield from _validate(scorer, other, n_jobs)
    return outcome._replace(notes=[f"The lesions are those of {Path(settings.cohort).name}.", *outcome.notes])


def _validate(scorer: Scorer, source: Project | Path, n_jobs: int | None) -> Job[Outcome]:
    model = scorer.model
    if isinstance(source, Project):
        require_image_features(model)
    table, notes = yield from load_table(source, run_settings(model.recipe), n_jobs)
    if not table.cases:
        raise InputError(
            f"{source.path if isinstance(source, Project) else source}: there are no cases to validate on. "
            f"Each needs a marked view and a known pathology. {table.left_out_sentence()}".strip()
        )
    if isinstance(source, Project):
        notes = method_notes(model, source, table.cases) + notes
    else:
        table = _in_order(model, table, source)
    opinions = []
    for place, case in enumerate(table.cases):
        pixels = view_fingerprints(source, source.study.views_of[case]) if isinstance(source, Project) else []
        opinions.append(scorer.opinion(table.views_of(place), pixels))
        yield Progress("Scoring", place + 1, len(table.cases))
    return validation_outcome(model, table, opinions, notes)


def _in_order(model: FrozenModel, table: FeatureTable, path: Path) -> FeatureTable:
    """The model's features, wherever their columns stand."""
    places = {column_key(name): place for place, name in enumerate(table.names)}
    if missing := [name for name in model.table.names if column_key(name) not in places]:
        raise InputError(f"{path}: the model needs columns that this table lacks: {some(missing)}.")
    values = table.values[:, [places[column_key(name)] for name in model.table.names]]
    if abs(values).max() > 1e100:
        raise InputError(f"{path}: a feature has a value beyond 1e100, too large to compute with.")
    return replace(table, names=model.table.names, values=values)
