"""This stores a result whose scores a test has chosen."""

from contextlib import closing

from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.results.file import Record, ResultFile, write_result
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp


def plant_scores(path, number, lesions, model, variables=None):
    """`lesions` is a data frame by case, with the columns patient, label, `model` and `model`_sigma."""
    scores = Scores(
        name=model,
        cases=list(lesions.index),
        patients=list(lesions["patient"]),
        malignant=list(lesions["label"] == "malignant"),
        values=list(lesions[model]),
        sigma=list(lesions[f"{model}_sigma"]),
        threshold=0.5,
        probabilities=True,
        variables=variables or {},
    )
    outcome = Outcome(
        title="Validation",
        summary="",
        methods="",
        tables=[],
        charts=[],
        document={},
        simulated=True,
        scores=[scores],
    )
    record = Record(f"{number}-validation", Stamp.now(), {"model": "planted"}, {}, {})
    with closing(Project(path)) as project:
        write_result(project, ResultFile(record, outcome))
