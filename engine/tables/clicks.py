"""The clicks table gives an image, the lesion's centre in it, and optionally its scale."""

from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.values import Numbers
from sonocadx.imaging.geometry import Point, Spacing

# Outside these, the value is in another unit.
MIN_SPACING_MM, MAX_SPACING_MM = 0.015, 2.0


class Click(NamedTuple):
    row: Row
    image: Path
    centre: Point
    spacing: Spacing | None


def read_clicks(path: Path) -> tuple[Table, list[Click]]:
    table = read_table(path, ("image", "x", "y"))
    number = Numbers(table, ("x", "y", "spacing_mm"))
    return table, [
        Click(
            row,
            path.parent / table.required(row, "image").replace("\\", "/"),
            Point(number(row, "y"), number(row, "x")),
            read_spacing(table, row, number, "spacing_mm"),
        )
        for row in table.rows
    ]


def read_spacing(table: Table, row: Row, number: Numbers, column: str, unit_mm: float = 1) -> Spacing | None:
    value = number.optional(row, column)
    if value is None:
        return None
    if not MIN_SPACING_MM <= (size_mm := value * unit_mm) <= MAX_SPACING_MM:
        cause = f"a pixel of {size_mm:g} mm is not between {MIN_SPACING_MM} and {MAX_SPACING_MM:g} mm"
        raise table.error(row, f"{cause}. Check the unit of '{table.heading(column)}'")
    return Spacing(size_mm, size_mm)
