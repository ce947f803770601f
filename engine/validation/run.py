"""A validation scores every lesion of known pathology, and gathers what is known of each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sonocadx.engine.cohort.of_tables import variables_of
from sonocadx.engine.cohort.variables import Value, variables
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.json import model_document
from sonocadx.engine.frozen_model.labelled import LabelledOpinions, labelled_opinions
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.model_words import model_methods, model_title, model_warnings
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.instability.cases import DOUBT, lesion_facts
from sonocadx.engine.instability.results import DRAWN_RUNS
from sonocadx.engine.stats.instability import case_instability
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.validation.results import DataSet, ModelAccount, Validated
from sonocadx.engine.validation.settings import Settings


def validate(source: Project | Path, settings: Settings, n_jobs: int | None = None) -> Job[Validated]:
    model = open_model(settings.model)
    if not settings.cohort:
        return (yield from _validate(model, source, settings, n_jobs))
    with project_or_table(Path(settings.cohort)) as other:
        return (yield from _validate(model, other, settings, n_jobs))


def _validate(model: Model, source: Project | Path, settings: Settings, n_jobs: int | None) -> Job[Validated]:
    # An unknown variable is refused before any lesion is scored.
    by = variables_of(source).variable(settings.by).name if settings.by else ""
    found = yield from labelled_opinions(
        model,
        source,
        prevalence=settings.prevalence,
        where=settings.where,
        keep_flagged=settings.keep_flagged,
        n_jobs=n_jobs,
    )
    opinions = found.opinions
    scores = [opinion.scores for opinion in opinions]
    members = np.full((model.facts.members, len(opinions)), np.nan)
    for case, opinion in enumerate(opinions):
        members[opinion.scores.unseen, case] = opinion.members
    risks = np.array([opinion.probability for opinion in opinions])
    return Validated(
        model=_account(model, opinions[0].prevalence),
        data=_data_set(source, found, settings.by, outside=bool(settings.cohort) or isinstance(source, Path)),
        prevalence=opinions[0].prevalence,
        stated_prevalence=settings.prevalence,
        by=by,
        near_copies=[
            {"case": copy.lesion, "training_case": copy.training_lesion, "similarity": copy.similarity}
            for copy in found.near_copies
        ],
        notes=[*model_warnings(model), *found.notes],
        malignant=found.malignant,
        scores=np.array([(score.value, score.low, score.high) for score in scores]),
        in_training=np.array([bool(score.seen) for score in scores]),
        recalibrated_on=np.array([score.recalibrated_on for score in scores]),
        outside_range=np.array([bool(score.outside) for score in scores]),
        per_case=case_instability(members, opinions[0].threshold, risks),
        drawn=members[:DRAWN_RUNS].copy(),
    )


def _account(model: Model, prevalence: float) -> ModelAccount:
    facts = model.facts
    return ModelAccount(
        title=model_title(model),
        methods=model_methods(model),
        builtin=not isinstance(model.base, SavedModel),
        simulated=facts.simulated,
        members=facts.members,
        credits=list(facts.credits),
        thresholds=list(facts.thresholds),
        targets=list(facts.targets),
        document=model_document(model, prevalence),
    )


def _data_set(source: Project | Path, found: LabelledOpinions, by: str, outside: bool) -> DataSet:
    known = [variables_of(source).variable(by)] if by else []
    credits: Sequence[str] = ()
    doubts: Mapping[str, Value] = {}
    verification = Counter[str]()
    if isinstance(source, Project):
        verification.update(filter(None, (source.truth_of(case).verification for case in found.cases)))
        known += variables(source)
        doubts = lesion_facts(source)[DOUBT]
        credits = source.study.credits_of(found.cases)
    return DataSet(
        name=source.path.resolve().stem if isinstance(source, Project) else source.stem,
        outside=outside,
        cases=list(found.cases),
        patients=list(found.patients),
        views=list(found.views),
        variables={variable.name: [variable.values.get(case) for case in found.cases] for variable in known},
        doubts={case: doubts[case] for case in found.cases if case in doubts},
        left_out=dict(found.left_out),
        credits=list(credits),
        inputs_hash=found.inputs_hash,
        simulated=found.simulated,
        outlines=list(found.outlines),
        verification=dict(verification),
    )
