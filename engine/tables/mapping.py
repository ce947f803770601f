"""Which column of a pathology sheet holds what, and what its labels mean: suggested, then remembered."""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.reading import NoHeaderError, find_table
from sonocadx.engine.tables.roles import candidates
from sonocadx.engine.tables.table import Table, column_key
from sonocadx.engine.tables.vocabulary import folded, is_identifying

ROLES = (
    "case",
    "label",
    "patient",
    "accession",
    "side",
    "age",
    "histology",
    "verification",
    "image",
    "mask",
    "x",
    "y",
    "spacing",
)
MAX_SHEET_ROWS = 100_000


@dataclass(frozen=True)
class SheetMapping:
    table: Table
    columns: Mapping[str, str]
    """The `column_key` of each role that has a column."""
    labels: Mapping[str, Pathology] = field(default_factory=dict)
    """Of each value, in lower case, whose meaning is settled."""
    undecided: Mapping[str, list[str]] = field(default_factory=dict)
    """The columns that could play a role."""
    unit_mm: float = 1
    credit: str = ""
    remembered: bool = False

    def with_column(self, role: str, column: str) -> "SheetMapping":
        """An empty column leaves the role without one."""
        columns = {one: key for one, key in {**self.columns, role: column}.items() if key}
        changed = columns.get(role) != self.columns.get(role)
        return replace(
            self,
            columns=columns,
            labels=self.table.label_meanings(column) if role == "label" and changed else self.labels,
            undecided={one: keys for one, keys in self.undecided.items() if one != role},
            unit_mm=1 if role == "spacing" and changed else self.unit_mm,
        )

    def with_label(self, value: str, meaning: Pathology | None) -> "SheetMapping":
        labels = {**self.labels, folded(value): meaning}
        return replace(self, labels={text: one for text, one in labels.items() if one})

    def label_rows(self) -> dict[str, list[int]]:
        return _rows_by_value(self.table, self.columns.get("label", ""))

    def identifying_columns(self) -> list[str]:
        return [column for column in self.table.columns if is_identifying(column)]

    def open_roles(self) -> list[str]:
        return list(dict.fromkeys(["case"] * ("case" not in self.columns) + list(self.undecided)))

    def open_labels(self) -> dict[str, list[int]]:
        return {value: rows for value, rows in self.label_rows().items() if value not in self.labels}

    def require_settled(self) -> None:
        if roles := self.open_roles():
            raise _which_column(self.table, roles[0], self.undecided.get(roles[0], []))
        if unknown := self.open_labels():
            value, *others = unknown
            raise InputError(
                f"{self.table.path}, row {unknown[value][0]}: the label '{value}' is not benign, malignant, "
                f"normal or unknown{f' (nor is {some(list(map(repr, others)))})' * bool(others)}. "
                f"Change it, or on import say what it means: --label '{value}=MEANING'."
            )

    def describe(self) -> str:
        """All that is not plain from the table itself."""
        heading = self.table.heading
        said = [
            f"{role} from '{heading(key)}'"
            for role, key in self.columns.items()
            if key not in (role, "spacing_mm")
        ]
        said += [f"'{value}' as {one}" for value, one in self.labels.items() if value not in (one, "")]
        return ", ".join(said)

    def memory(self) -> dict[str, str]:
        """For the project, and so with hashes for the table's own words, which could be names."""
        places = {role: self.table.columns[key] for role, key in self.columns.items()}
        labels = {_hashed(value): one for value, one in self.labels.items()}
        return {_hashed(*self.table.header): json.dumps({"columns": places, "labels": labels})}


def _which_column(table: Table, role: str, keys: list[str]) -> InputError:
    listed = ", ".join(f"'{table.heading(key)}'" for key in keys or table.columns)
    return InputError(
        f"{table.path}: it is not clear which column holds the {role}: {listed}. "
        f"Call it {role}, or on import say which: --column {role}=HEADING."
    )


def suggest_mapping(
    path: Path,
    memory: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
) -> SheetMapping:
    """`columns`, by their headings, and `labels` are the user's own word. Then comes `memory`."""
    table = _find_table(path, [heading for heading in (columns or {}).values() if heading])
    mapping = _known_layout(table) or _suggest_columns(table)
    if remembered := (memory or {}).get(_hashed(*table.header)):
        mapping = _recall(mapping, json.loads(remembered))
    for role, heading in (columns or {}).items():
        mapping = mapping.with_column(role, column_key(heading))
    for value, meaning in (labels or {}).items():
        mapping = mapping.with_label(value, meaning)
    return mapping


@cache
def _layouts() -> list[dict[str, Any]]:
    folder = files("sonocadx.resources") / "layouts"
    return [
        tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir() if file.name.endswith(".toml")
    ]


def _find_table(path: Path, headings: list[str]) -> Table:
    if headings:
        return find_table(path, [headings], MAX_SHEET_ROWS)
    naming = ("case", "patient", "image")
    likely = [*(layout["header"] for layout in _layouts()), *((role, "label") for role in naming)]
    for headers in (likely, [[role] for role in naming]):
        with suppress(NoHeaderError):
            return find_table(path, headers, MAX_SHEET_ROWS)
    return find_table(path, [()], MAX_SHEET_ROWS)


def _known_layout(table: Table) -> SheetMapping | None:
    for layout in _layouts():
        if table.columns.keys() >= set(map(column_key, layout["header"])):
            keys = {role: column_key(heading) for role, heading in layout["columns"].items()}
            columns = {role: key for role, key in keys.items() if key in table.columns}
            labels = table.label_meanings(columns["label"])
            return SheetMapping(table, columns, labels, {}, layout["spacing_unit_mm"], layout["credit"])
    return None


def _suggest_columns(table: Table) -> SheetMapping:
    fits = {role: candidates(table, role) for role in ROLES}
    fits["histology"] = [key for key in fits["histology"] if [key] != fits["label"]][:1]
    fits["case"] = fits["case"] or fits["patient"] or fits["image"]
    columns = {role: keys[0] for role, keys in fits.items() if len(keys) == 1}
    undecided = {role: keys for role, keys in fits.items() if len(keys) > 1 or (role == "label" and not keys)}
    return SheetMapping(table, columns, table.label_meanings(columns.get("label", "")), undecided)


def _rows_by_value(table: Table, column: str) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row in table.rows:
        rows.setdefault(folded(table.text(row, column)), []).append(row.number)
    return rows


def _hashed(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def _recall(mapping: SheetMapping, memory: dict[str, Any]) -> SheetMapping:
    keys = {place: key for key, place in mapping.table.columns.items()}
    for role in ROLES:
        mapping = mapping.with_column(role, keys.get(memory["columns"].get(role), ""))
    for value in mapping.label_rows():
        if meaning := memory["labels"].get(_hashed(value)):
            mapping = mapping.with_label(value, Pathology(meaning))
    return replace(mapping, remembered=True)
