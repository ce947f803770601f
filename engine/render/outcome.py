"""What a further analysis found, in the one form that the window, the JSON and the report all read."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import NOTICE, SIMULATED
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable


class Input(StrEnum):
    """A part of a project whose change makes a result stale."""

    OUTLINES = "outlines"
    PATHOLOGY = "pathology"
    AGE = "age"
    READINGS = "readings"
    AIDED = "aided readings"


class Outcome(NamedTuple):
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

    def __str__(self) -> str:
        title = self.title + f" · {SIMULATED}" * self.simulated
        return "\n\n".join(map(str, filter(None, [title, self.summary, *self.tables, NOTICE])))
