"""Lists the lesions of a project with all that the case table shows of each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sonocadx.engine.cohort.variables import Value, Variable, as_text, variables
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.engine.study.records import Pathology, View

_BY_NEED = list(Status)


class CaseRow(NamedTuple):
    case: str
    patient: str
    pathology: Pathology
    views: list[View]
    status: Status
    """That of the view which needs the most attention."""
    excluded: str
    values: Mapping[str, Value]
    """Of the variables that are known for it."""

    def document(self) -> dict[str, Any]:
        return {
            "case": self.case,
            "patient": self.patient,
            "label": self.pathology.value,
            "views": len(self.views),
            "status": self.status.value,
            "excluded": self.excluded or None,
            "variables": dict(self.values),
        }

    @property
    def state(self) -> str:
        return f"Excluded: {self.excluded}" if self.excluded else self.status.value

    def text(self, variable: str) -> str:
        return as_text(self.values.get(variable, ""))


class CaseTable(NamedTuple):
    rows: list[CaseRow]
    variables: list[Variable]


def case_table(project: Project) -> CaseTable:
    with project.marking:
        study, known = project.study, variables(project)
        rows = [
            CaseRow(
                case=name,
                patient=study.lesions[name].patient,
                pathology=project.truth_of(name).pathology,
                views=views,
                status=min(map(project.status, views), key=_BY_NEED.index, default=Status.UNMARKED),
                excluded=study.lesions[name].excluded,
                values={column.name: column.values[name] for column in known if name in column.values},
            )
            for name, views in study.views_of.items()
        ]
    return CaseTable(rows, known)


def totals(rows: list[CaseRow]) -> str:
    """Say in one sentence how many lesions there are, of which pathology, and how many are excluded."""
    included = [row.pathology for row in rows if not row.excluded]
    kinds = ", ".join(f"{included.count(kind):,} {kind}" for kind in Pathology if kind in included)
    sentence = count_of(len(included), "lesion")
    if kinds:
        sentence += f" ({kinds})"
    if excluded := len(rows) - len(included):
        sentence += f", and {excluded:,} excluded"
    return f"{sentence}."
