"""CSV is written here so that a spreadsheet opens it safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.tables.header import FORMULA_STARTS


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Excel takes a file for UTF-8 only if it has a byte-order mark."""
    replace_file(path, delimited([header, *rows]).encode("utf-8-sig", "backslashreplace"))


def delimited(rows: Iterable[Sequence[str | float | Decimal]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: str | float | Decimal) -> str | float | Decimal:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
