"""Writes CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from sonocadx.engine.storage.atomic import replace_file
from sonocadx.engine.tables.reading import FORMULA_STARTS


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in (header, *rows))
    replace_file(path, text.getvalue().encode(errors="backslashreplace"))


def _as_text(cell: str | float) -> str | float:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
