"""A model's opinions are fixed in an observer study's protocol, for aided sessions and as a reader's."""

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.catalogue import ModelName, open_model
from sonocadx.engine.frozen_model.lesion import SIMULATED_MODEL
from sonocadx.engine.frozen_model.model_words import model_description
from sonocadx.engine.frozen_model.project_scores import score_project
from sonocadx.engine.observer.readings import case_of
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid, ComputerOutput, Findings


def compute_aid(project: Project, model_name: ModelName, prevalence: float | None = None) -> Job[Aid]:
    """Leave out the lesions that the model cannot judge. It scores none with members that trained on it."""
    model = open_model(model_name)
    if model.facts.simulated and not project.study.simulated:
        raise InputError(f"{model_name}: {SIMULATED_MODEL}.")
    scored = yield from score_project(model, project, prevalence)
    outputs, findings = {}, {}
    for lesion in scored.lesions:
        if opinion := lesion.opinion:
            case = case_of(project, lesion.name)
            outputs[case] = ComputerOutput(opinion.probability, opinion.low, opinion.high)
            terms = {name: frozenset(described.terms) for name, described in lesion.descriptors.items()}
            outlines = {
                view.id: tuple(map(tuple, scored.marks[view].runs.tolist()))
                for view in project.study.views_of[lesion.name]
                if view in scored.marks
            }
            findings[case] = Findings(opinion.category.value, terms, outlines)
    return Aid(model_description(model), prevalence or model.facts.prevalence, outputs, findings)
