"""A mapping says which column of a pathology sheet holds what, and what its labels mean."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import parse_category
from sonocadx.engine.tables.layouts import Layout, layout_of, layouts
from sonocadx.engine.tables.reading import NoHeaderError, find_table
from sonocadx.engine.tables.roles import candidates
from sonocadx.engine.tables.table import Table, column_key
from sonocadx.engine.tables.vocabulary import folded, is_identifying, roles_of

VARIABLES = ("site", "scanner", "birads")
ROLES = (
    *("case", "label", "patient", "accession", "side", "age", "histology", "verification"),
    *("image", "mask", "x", "y", "spacing", *VARIABLES),
)
MAX_SHEET_ROWS = 100_000


@dataclass(frozen=True)
class SheetMapping:
    table: Table
    columns: Mapping[str, str]
    """This gives the `column_key` of each role that has a column."""
    labels: Mapping[str, Pathology] = field(default_factory=dict)
    """This gives the meaning of each `folded` value for which that is settled."""
    undecided: Mapping[str, list[str]] = field(default_factory=dict)
    """These are the columns that could play a role."""
    layout: Layout = field(default_factory=Layout)
    kept: tuple[str, ...] = ()
    """These are the further columns that become variables."""
    remembered: bool = False

    @property
    def unit_mm(self) -> float:
        is_layouts = self.columns.get("spacing") == column_key(self.layout.columns.get("spacing", ""))
        return self.layout.spacing_unit_mm if is_layouts else 1

    def with_column(self, role: str, column: str) -> "SheetMapping":
        """Give a role a column. An empty column leaves the role without one."""
        columns = {other: key for other, key in {**self.columns, role: column}.items() if key}
        relabelled = role == "label" and columns.get(role) != self.columns.get(role)
        return replace(
            self,
            columns=columns,
            labels=self.table.label_meanings(column) if relabelled else self.labels,
            undecided={other: keys for other, keys in self.undecided.items() if other != role},
        )

    def with_label(self, value: str, meaning: Pathology) -> "SheetMapping":
        return replace(self, labels={**self.labels, folded(value): meaning})

    def keeping(self, headings: Iterable[str]) -> "SheetMapping":
        """Keep these columns as variables. One that is stored anyway is not stored twice."""
        kept = list(dict.fromkeys(map(column_key, headings)))
        for column in kept:
            if column not in self.table.columns:
                listed = some(list(map(self.table.heading, self.table.columns)), 30)
                raise InputError(f"{self.table.path}: there is no column '{column}' to keep, only {listed}.")
            if column in self._private_columns():
                heading = self.table.heading(column)
                raise InputError(
                    f"{self.table.path}: '{heading}' may identify patients, so it is never kept."
                )
        return replace(self, kept=tuple(column for column in kept if column in self.keepable()))

    def keepable(self) -> list[str]:
        stored = map(self.columns.get, ("case", "label", "age", "histology", *VARIABLES))
        barred = {*stored, *self._private_columns()}
        return [column for column in self.table.columns if column not in barred]

    def _private_columns(self) -> set[str | None]:
        naming = map(self.columns.get, ("patient", "accession", "image", "mask"))
        return {*self.identifying_columns(), *naming, *candidates(self.table, "patient")}

    def identifying_columns(self) -> list[str]:
        return [column for column in self.table.columns if is_identifying(column)]

    def label_rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in self.table.rows:
            rows.setdefault(folded(self.table.text(row, self.columns.get("label", ""))), []).append(
                row.number
            )
        return rows

    def open_roles(self) -> list[str]:
        if "case" in self.columns or "case" in self.undecided:
            return list(self.undecided)
        return ["case", *self.undecided]

    def open_labels(self) -> dict[str, list[int]]:
        return {value: rows for value, rows in self.label_rows().items() if value not in self.labels}

    def require_settled(self) -> None:
        table = self.table
        if roles := self.open_roles():
            listed = ", ".join(
                f"'{table.heading(key)}'" for key in self.undecided.get(roles[0]) or table.columns
            )
            raise InputError(
                f"{table.path}: it is not clear which column holds the {roles[0]}: {listed}. "
                f"Call it {roles[0]}, or on import say which: --column {roles[0]}=HEADING."
            )
        if unknown := self.open_labels():
            value, *others = unknown
            nor = f" (nor is {some(list(map(repr, others)))})" if others else ""
            raise InputError(
                f"{table.path}, row {unknown[value][0]}: the label '{value}' is not benign, malignant, "
                f"normal or unknown{nor}. Change it, or on import say which of those it means: "
                f"--label '{value}=MEANING'."
            )

    def describe(self) -> str:
        """Say all that is not plain from the table itself."""
        said = [
            f"{role} from '{self.table.heading(key)}'"
            for role, key in self.columns.items()
            if key not in (role, "spacing_mm")
        ]
        said += [f"'{value}' as {label}" for value, label in self.labels.items() if value not in (label, "")]
        return ", ".join(said)

    def memory(self) -> dict[str, str]:
        """Return what the project remembers, with hashes for the table's own words, which could be names."""
        places: dict[str, int | None] = dict.fromkeys(VARIABLES)
        places |= {role: self.table.columns[key] for role, key in self.columns.items()}
        labels = {_hashed(value): label for value, label in self.labels.items()}
        return {_hashed(*self.table.header): json.dumps({"columns": places, "labels": labels})}


def checked_roles(columns: Mapping[str, str]) -> dict[str, str]:
    """Tidy the headings that a user gives for roles, and refuse a role that there is not."""
    tidy = {folded(role): heading.strip() for role, heading in columns.items()}
    if unknown := tidy.keys() - set(ROLES):
        raise InputError(f"'{min(unknown)}' is no role. Give ROLE=HEADING, with one of {', '.join(ROLES)}.")
    return tidy


def checked_labels(labels: Mapping[str, str]) -> dict[str, Pathology]:
    """Tidy the meanings that a user gives for labels, and refuse one that is no pathology."""
    if unknown := set(map(folded, labels.values())) - set(Pathology):
        meanings = ", ".join(Pathology)
        raise InputError(f"'{min(unknown)}' is no meaning. Give VALUE=MEANING, with one of {meanings}.")
    return {folded(str(value)): Pathology(folded(meaning)) for value, meaning in labels.items()}


def suggest_mapping(
    path: Path,
    memory: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
    content: bytes | None = None,
) -> SheetMapping:
    """Suggest how to read a table. `columns` and `labels` are the user's word, and then comes `memory`."""
    table = _find_table(path, [heading for heading in (columns or {}).values() if heading], content)
    mapping = _known_layout(table) or _suggest_columns(table)
    if remembered := (memory or {}).get(_hashed(*table.header)):
        mapping = _recall(mapping, json.loads(remembered))
    for role, heading in (columns or {}).items():
        if heading and column_key(heading) not in table.columns:
            raise InputError(f"{path}: no column is headed '{heading}'.")
        mapping = mapping.with_column(role, column_key(heading))
    for value, meaning in (labels or {}).items():
        mapping = mapping.with_label(value, meaning)
    return mapping


def _find_table(path: Path, headings: list[str], content: bytes | None) -> Table:
    if headings:
        return find_table(path, [headings], MAX_SHEET_ROWS, content=content)
    naming = ("case", "patient", "image")
    likely = [*(layout.header for layout in layouts()), *((role, "label") for role in naming)]
    for headers in (likely, [[role] for role in naming]):
        with suppress(NoHeaderError):
            return find_table(path, headers, MAX_SHEET_ROWS, content=content)
    return find_table(path, [()], MAX_SHEET_ROWS, content=content)


def _known_layout(table: Table) -> SheetMapping | None:
    layout = layout_of(table)
    if not layout:
        return None
    keys = {role: column_key(heading) for role, heading in layout.columns.items()}
    columns = {role: key for role, key in keys.items() if key in table.columns}
    return SheetMapping(table, columns, table.label_meanings(columns["label"]), layout=layout)


def _suggest_columns(table: Table) -> SheetMapping:
    fits = {role: candidates(table, role) for role in ROLES}
    fits["histology"] = [key for key in fits["histology"] if [key] != fits["label"]][:1]
    fits["case"] = _with_lesion_columns(table, fits["case"]) or fits["patient"] or fits["image"]
    fits["birads"] = [key for key in fits["birads"] if None not in map(parse_category, table.values(key))]
    columns = {role: keys[0] for role, keys in fits.items() if len(keys) == 1}
    # A variable can do no harm by being absent, so it is never a question.
    undecided = {role: keys for role, keys in fits.items() if len(keys) > 1 and role not in VARIABLES}
    if not fits["label"]:
        undecided["label"] = []
    return SheetMapping(table, columns, table.label_meanings(columns.get("label", "")), undecided)


def _with_lesion_columns(table: Table, cases: list[str]) -> list[str]:
    """Add any column that tells lesions apart within a case, since they would be taken for views of one."""
    names = table.texts(cases[0]) if cases else []
    return cases + [
        column
        for column in table.columns
        if cases and column not in cases and column.startswith("lesion") and "case" in roles_of(column)
        if len(set(zip(names, table.texts(column), strict=True))) > len(set(names))
    ]


def _hashed(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def _recall(mapping: SheetMapping, memory: dict[str, Any]) -> SheetMapping:
    keys = {place: key for key, place in mapping.table.columns.items()}
    for role in ROLES:
        # A project of format 2 was never asked about the variables.
        if role in memory["columns"] or role not in VARIABLES:
            mapping = mapping.with_column(role, keys.get(memory["columns"].get(role), ""))
    for value in mapping.label_rows():
        if meaning := memory["labels"].get(_hashed(value)):
            mapping = mapping.with_label(value, Pathology(meaning))
    return replace(mapping, remembered=True)
