"""The pathology sheet, in any of the layouts in `resources/layouts`."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.clicks import read_spacing
from sonocadx.engine.tables.reading import Row, Table, column_key, read_table
from sonocadx.engine.tables.values import MISSING, Names, Numbers, pathology
from sonocadx.imaging.geometry import Point, Spacing

# Greater ages are rare enough to identify someone.
OLDEST_KEPT = 90


class Entry(NamedTuple):
    """One row: a lesion, or one view of it."""

    row: int
    case: str
    patient: str
    truth: Truth
    image: str
    mask: str
    other_masks: list[str]
    centre: Point | None
    spacing: Spacing | None


@dataclass(frozen=True)
class Sheet:
    path: Path = Path()
    entries: list[Entry] = field(default_factory=list)
    truth: dict[str, Truth] = field(default_factory=dict)
    """Of each case, from all its rows."""
    patients: dict[str, str] = field(default_factory=dict)
    unused_columns: list[str] = field(default_factory=list)
    credit: str = ""


def read_sheet(path: Path) -> Sheet:
    layouts = _layouts()
    table = read_table(path, *(layout["header"] for layout in layouts))
    layout = next(one for one in layouts[::-1] if table.columns.keys() >= set(map(column_key, one["header"])))
    columns = defaultdict(str, {role: column_key(heading) for role, heading in layout["columns"].items()})
    unused = [table.heading(key) for key in table.columns if key not in columns.values()]
    # A known layout's other columns are no surprise to anyone.
    sheet = Sheet(
        path, unused_columns=unused if layout is layouts[0] else [], credit=layout.get("credit", "")
    )
    read_entry = _EntryReader(table, columns, layout["spacing_unit_mm"])
    for row in table.rows:
        entry = read_entry(row)
        earlier = sheet.truth.get(entry.case, Truth())
        patient = sheet.patients.get(entry.case) or entry.patient
        conflicts = earlier.conflicts(entry.truth) + ["patient"] * (entry.patient not in ("", patient))
        if conflicts:
            first = next(other.row for other in sheet.entries if other.case == entry.case)
            raise table.error(
                row, f"case '{entry.case}' has another {conflicts[0]} above, from row {first} on"
            )
        sheet.entries.append(entry)
        sheet.truth[entry.case], sheet.patients[entry.case] = earlier.updated(entry.truth), patient
    return sheet


def _layouts() -> list[dict[str, Any]]:
    """The most general first."""
    folder = files("sonocadx.resources") / "layouts"
    layouts = [
        tomllib.loads(item.read_text("utf-8")) for item in folder.iterdir() if item.name.endswith(".toml")
    ]
    return sorted(layouts, key=lambda layout: len(layout["header"]))


class _EntryReader:
    def __init__(self, table: Table, columns: dict[str, str], unit_mm: float) -> None:
        self._table, self._columns, self._unit_mm = table, columns, unit_mm
        self._case, self._patient = Names(table, columns["case"]), Names(table, columns["patient"])
        self._number = Numbers(table, [columns[role] for role in ("age", "x", "y", "spacing")])

    def __call__(self, row: Row) -> Entry:
        table, columns = self._table, self._columns
        age, x, y = (self._number.optional(row, columns[role]) for role in ("age", "x", "y"))
        if age is not None and not 0 <= age <= 125:
            raise table.error(row, f"{age:g} is not an age in years")
        if (x is None) != (y is None):
            raise table.error(row, "a centre needs both x and y")
        truth = Truth(
            pathology(table, row, columns["label"]),
            None if age is None else min(age, OLDEST_KEPT),
            self._text(row, "histology"),
            self._text(row, "verification"),
        )
        return Entry(
            row.number,
            self._case.required(row),
            self._text(row, "patient") and self._patient(row),
            truth,
            self._text(row, "image"),
            self._text(row, "mask"),
            [name.strip() for name in self._text(row, "other_masks").split("&") if name],
            None if x is None or y is None else Point(y, x),
            read_spacing(table, row, self._number, columns["spacing"], self._unit_mm),
        )

    def _text(self, row: Row, role: str) -> str:
        text = self._table.text(row, self._columns[role])
        return "" if text.casefold() in MISSING else text
