"""An outcome is what an analysis found, in the one form that the window, the JSON and the report read."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import NOTICE, SIMULATED
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable


class Input(StrEnum):
    """An input is a part of a project whose change makes a result stale."""

    OUTLINES = "outlines"
    PATHOLOGY = "pathology"
    AGE = "age"
    READINGS = "readings"
    AIDED = "aided readings"


class Scores(NamedTuple):
    """These are one model's or reader's scores of the lesions, by which two results are compared."""

    name: str
    """Whose they are, such as a classifier's title."""
    cases: Sequence[str]
    patients: Sequence[str]
    malignant: Sequence[bool]
    values: Sequence[float]
    """Higher is more suspicious. No lesion is scored by a model that was trained on it."""
    sigma: Sequence[float] = ()
    """The SD of each lesion's score over retrainings, where there were any."""
    threshold: float | None = None
    """The least score that counts as positive."""
    probabilities: bool = False
    """Whether the scores are probabilities of malignancy."""
    variables: Mapping[str, Sequence[str | float | None]] = {}
    """Each lesion's site, size and so on, for lesions that are not the project's own."""


class Outcome(NamedTuple):
    """An outcome's field names are stored in projects, so they never change."""

    title: str
    summary: str
    """The answer, in a sentence or two."""
    methods: str
    """A paragraph for a manuscript, worded from the settings."""
    tables: Sequence[TextTable]
    charts: Sequence[Chart]
    document: Mapping[str, Any]
    """For `--json`: no NaN, no array, and nothing that differs between two runs on the same inputs."""
    simulated: bool
    notes: Sequence[str] = ()
    """What was left out, and why."""
    references: Sequence[str] = ()
    """In full, for the works that `methods` cites by author and year."""
    scores: Sequence[Scores] = ()
    main_tables: int = 1
    """How many of the first tables belong in a manuscript's main text. The rest go in its supplement."""
    main_charts: int = 1

    def __str__(self) -> str:
        title = f"{self.title} · {SIMULATED}" if self.simulated else self.title
        return "\n\n".join(map(str, filter(None, [title, self.summary, *self.tables, NOTICE])))
