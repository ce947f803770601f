"""Validation and recalibration both start from a model's opinions of lesions with a known pathology."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.cohort.of_tables import TableVariables
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.frozen_model.lesion import SIMULATED_MODEL
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.near_copies import NearCopy
from sonocadx.engine.frozen_model.opinion import Examination, Opinion
from sonocadx.engine.frozen_model.project_scores import score_project
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.stats.patients import patient_codes, patient_numbers
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import LEFT_OUT
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.table import column_key

_LARGEST_FEATURE = 1e100


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelledOpinions:
    """Each sequence has an entry for each lesion that was scored."""

    cases: Sequence[str]
    patients: Sequence[str]
    malignant: Flags
    views: Sequence[int]
    opinions: Sequence[Opinion]
    fingerprints: Sequence[Sequence[str]]
    near_copies: Sequence[NearCopy]
    left_out: Mapping[str, int]
    """This counts the other lesions by reason."""
    inputs_hash: str
    """This is a SHA-256 of the lesions, their pathology, and their outlined images or features."""
    simulated: bool
    notes: Sequence[str]
    outlines: Sequence[str] = ()
    """These are the methods that outlined the views."""

    @property
    def scores(self) -> Floats:
        return np.array([opinion.scores.value for opinion in self.opinions])


def left_out_sentence(left_out: Mapping[str, int]) -> str:
    reasons = "; ".join(f"{count_of(count, 'case')}, {reason}" for reason, count in left_out.items())
    return f"Left out: {reasons}." if reasons else ""


def labelled_opinions(
    model: Model,
    source: Project | Path,
    *,
    prevalence: float | None = None,
    where: str = "",
    keep_flagged: bool = False,
    n_jobs: int | None = None,
) -> Job[LabelledOpinions]:
    if isinstance(source, Project):
        found = yield from _of_project(model, source, prevalence, where, keep_flagged, n_jobs)
    else:
        found = yield from _of_table(model, source, prevalence, where)
    if not found.cases:
        raise InputError(
            f"{source.path if isinstance(source, Project) else source}: there are no cases to score. "
            f"Each needs a marked view and a known pathology. {left_out_sentence(found.left_out)}".strip()
        )
    return found


def _of_project(
    model: Model,
    project: Project,
    prevalence: float | None,
    where: str,
    keep_flagged: bool,
    n_jobs: int | None,
) -> Job[LabelledOpinions]:
    study, selection = project.study, select(project, where)
    if model.facts.simulated and not study.simulated:
        raise InputError(f"{project.path}: these lesions cannot be scored, because {SIMULATED_MODEL}.")
    pathology = {name: project.truth_of(name).pathology for name in selection.lesions}
    known = [name for name in selection.lesions if pathology[name] not in LEFT_OUT]
    scored = yield from score_project(model, project, prevalence, n_jobs, known, keep_flagged)
    lesions = [lesion for lesion in scored.lesions if lesion.opinion]
    cases = [lesion.name for lesion in lesions]

    left_out = Counter(selection.reasons)
    left_out.update(LEFT_OUT[label] for label in pathology.values() if label in LEFT_OUT)
    left_out.update(scored.left_out.values())
    left_out.update("the model cannot judge it" for lesion in scored.lesions if not lesion.opinion)

    patients = [study.lesions[name].patient for name in cases]
    digest = hashlib.sha256(json.dumps([cases, patients, [pathology[name] for name in cases]]).encode())
    for view, mark in scored.marks.items():
        digest.update(json.dumps([view.lesion, view.image, view.frame, view.spacing]).encode())
        digest.update(mark.runs.astype("<i4").tobytes())
    return LabelledOpinions(
        cases=cases,
        patients=patients,
        malignant=np.array([pathology[name] is Pathology.MALIGNANT for name in cases], bool),
        views=[lesion.views for lesion in lesions],
        opinions=[lesion.opinion for lesion in lesions if lesion.opinion],
        fingerprints=[scored.fingerprints[name] for name in cases],
        near_copies=scored.near_copies,
        left_out=dict(left_out),
        inputs_hash=digest.hexdigest(),
        simulated=study.simulated,
        notes=[*confounding_warnings(project, cases), *scored.notes],
        outlines=sorted({str(mark.method) for mark in scored.marks.values()}),
    )


def _of_table(model: Model, path: Path, prevalence: float | None, where: str) -> Job[LabelledOpinions]:
    if not isinstance(model.base, SavedModel):
        raise InputError(f"{path}: the built-in model looks at images, so it needs a project, not a table.")
    notes: list[str] = []
    table = read_features(path, notes)
    names = model.base.frozen.table.names
    places = {column_key(name): place for place, name in enumerate(table.names)}
    if missing := [name for name in names if column_key(name) not in places]:
        raise InputError(f"{path}: the model needs columns that this table lacks: {some(missing)}.")
    columns = [places[column_key(name)] for name in names]
    if np.abs(table.values[:, columns]).max(initial=0) > _LARGEST_FEATURE:
        raise InputError(f"{path}: a feature has a value beyond 1e100, too large to compute with.")
    if model.facts.simulated and not table.simulated:
        notes.insert(0, f"{SIMULATED_MODEL.capitalize()}.")

    selection = TableVariables(path).select(table.cases, where)
    kept = [place for place, case in enumerate(table.cases) if case not in selection.left_out]
    # No import has checked a table's patients, which may well be their real numbers.
    patients = patient_codes(patient_numbers(table.patients), len(table.cases))
    opinions, fingerprints = [], []
    for place in kept:
        views = table.views_of(place)[:, columns]
        fingerprints.append([hashlib.sha256(np.ascontiguousarray(views).tobytes()).hexdigest()])
        examined = [Examination(features) for features in views.tolist()]
        opinions.append(model.opinion(examined, fingerprints[-1], prevalence))
        yield Progress("Scoring", place + 1, len(table.cases))
    return LabelledOpinions(
        cases=selection.lesions,
        patients=[patients[place] for place in kept],
        malignant=table.malignant[kept],
        views=np.diff(table.starts)[kept].tolist(),
        opinions=opinions,
        fingerprints=fingerprints,
        near_copies=[],
        left_out={**table.left_out, **selection.reasons},
        inputs_hash=table.digest(),
        simulated=table.simulated,
        notes=notes,
    )
