"""The computer's outputs that an aided session shows."""

from pathlib import Path

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.opinion import lesion_opinions
from sonocadx.engine.observer.readings import case_of
from sonocadx.engine.storage.model_file import read_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid, ComputerOutput


def compute_aid(project: Project, model_file: Path, prevalence: float | None = None) -> Job[Aid]:
    """A lesion that the model was trained on is scored only by the members that did not see it."""
    model = read_model(model_file)
    opinions = yield from lesion_opinions(model, project, prevalence)
    outputs = {
        case_of(project, name): ComputerOutput(one.probability, one.low, one.high)
        for name, one in opinions.items()
    }
    return Aid(str(model), prevalence or model.prevalence, outputs)
