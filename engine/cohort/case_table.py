"""This module lists the lesions of a project with all that the case table shows of each."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.cohort.levels import natural_order
from sonocadx.engine.cohort.selection import outside
from sonocadx.engine.cohort.variables import AGE, BIRADS, SITE, SIZE, Value, Variable, as_text, variables
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Status
from sonocadx.engine.study.records import Pathology, View
from sonocadx.imaging.scan import Pixels, Scan
from sonocadx.imaging.thumbnails import thumbnail

THUMBNAIL = 42, 56
"""The size is in rows and columns."""
ALL, INCLUDED, EXCLUDED = "All lesions", "Included", "Excluded"
SHOWN = (ALL, INCLUDED, EXCLUDED, *map(str, Status))
"""The table can be narrowed to these states."""
_BY_NEED = list(Status)
_FIRST = (SIZE, AGE, BIRADS, SITE)
_MOST_SUGGESTED = 12


class CaseRow(NamedTuple):
    case: str
    patient: str
    pathology: Pathology
    views: list[View]
    status: Status
    """A lesion has the status of the view that needs the most attention."""
    excluded: str
    values: Mapping[str, Value]
    """Only the variables that are known for the lesion are here."""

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
    def key(self) -> int | str:
        """This tells the lesion from the others, even after it is renamed."""
        return self.views[0].id if self.views else self.case

    @property
    def state(self) -> str:
        return f"Excluded: {self.excluded}" if self.excluded else self.status.value

    def text(self, variable: str) -> str:
        return as_text(self.values.get(variable, ""))

    def is_shown(self, shown: str) -> bool:
        return shown in ((ALL, EXCLUDED) if self.excluded else (ALL, INCLUDED, self.status))


class Column(NamedTuple):
    title: str
    value: Callable[[CaseRow], Value]
    """It is empty text where nothing is known."""

    def text(self, row: CaseRow) -> str:
        return as_text(self.value(row))


class CaseTable(NamedTuple):
    rows: list[CaseRow]
    variables: list[Variable]

    @property
    def columns(self) -> list[Column]:
        def value(name: str, row: CaseRow) -> Value:
            return row.values.get(name, "")

        return [
            Column("Lesion", lambda row: row.case),
            Column("Patient", lambda row: row.patient),
            Column("Pathology", lambda row: row.pathology.value),
            Column("Views", lambda row: len(row.views)),
            Column("Status", lambda row: row.state),
            *(
                Column("Size (mm)" if known.name == SIZE else known.title, partial(value, known.name))
                for known in self.variables
            ),
        ]


class Query(NamedTuple):
    search: str = ""
    """Each of its words must be somewhere in the row."""
    where: str = ""
    shown: str = ALL
    sorted_by: int = -1
    """This is a column's place, or -1 for the project's order."""
    backwards: bool = False


def case_table(project: Project) -> CaseTable:
    with project.marking:
        study, known = project.study, variables(project)
        known.sort(key=lambda column: _FIRST.index(column.name) if column.name in _FIRST else len(_FIRST))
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


def found_rows(project: Project, table: CaseTable, query: Query) -> list[CaseRow]:
    """Narrow and sort the rows. Those without a value in the sorted column come last either way."""
    left_out, columns = outside(project, query.where), table.columns
    rows = [row for row in table.rows if row.case not in left_out and row.is_shown(query.shown)]
    if words := query.search.casefold().split():
        texts = ("\n".join(column.text(row) for column in columns).casefold() for row in rows)
        rows = [row for row, text in zip(rows, texts, strict=True) if all(word in text for word in words)]
    if not 0 <= query.sorted_by < len(columns):
        return rows
    value = columns[query.sorted_by].value

    def order(row: CaseRow) -> Any:
        cell = value(row)
        return natural_order(cell) if isinstance(cell, str) else cell

    known = sorted((row for row in rows if value(row) != ""), key=order, reverse=query.backwards)
    return known + [row for row in rows if value(row) == ""]


def suggested_filters(table: CaseTable) -> list[str]:
    """List filters that fit the project's variables, as examples and for a quick choice."""
    filters = ["pathology=malignant", "pathology=benign", "pathology=unknown"]
    usual = {SIZE: ["size<10", "size>=20"], AGE: ["age<50", "age>=50"]}
    for known in table.variables:
        values = sorted(map(as_text, set(known.values.values())), key=natural_order)
        if known.name in usual:
            filters += usual[known.name]
        elif len(values) <= _MOST_SUGGESTED:
            filters += [f"{known.name}={value}" for value in values]
        if len(known.values) < len(table.rows):
            filters.append(f"{known.name}=missing")
    return filters


def lesion_thumbnail(scan: Scan | None, mark: Mark | None) -> Pixels:
    """Show the lesion with the tissue around it or, if it has no outline, the whole scan, on black."""
    tile = np.zeros((*THUMBNAIL, 3), np.uint8)
    if scan is None:
        return tile
    pixels, spacing = scan.pixels, scan.spacing_at(mark.centre if mark else None)
    if mark and len(mark.runs):
        rows, starts, stops = mark.runs.T
        low, high = np.array([rows.min(), starts.min()]), np.array([rows.max() + 1, stops.max()])
        reach = 0.9 * ((high - low) * spacing / THUMBNAIL).max() * np.divide(THUMBNAIL, spacing)
        (top, left), (bottom, right) = ((low + high) / 2 + [-reach, reach + 1]).clip(0).astype(int)
        pixels = pixels[top:bottom, left:right]
    small = np.atleast_3d(thumbnail(pixels, spacing, THUMBNAIL))
    top, left = np.subtract(THUMBNAIL, small.shape[:2]) // 2
    tile[top : top + small.shape[0], left : left + small.shape[1]] = small
    return tile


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
