"""This module saves one figure or one table, in the format that the file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.processes import processes
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.spreadsheets import csv_bytes, xlsx_bytes
from sonocadx.engine.render.table import TextTable

FIGURE_FORMATS = ("png", "pdf", "svg")
TABLE_FORMATS = ("xlsx", "csv")


def save(path: Path, content: Chart | TextTable, marks: Sequence[str]) -> None:
    format_ = path.suffix.lower().removeprefix(".")
    formats = FIGURE_FORMATS if isinstance(content, Chart) else TABLE_FORMATS
    if format_ not in formats:
        raise InputError(f"{path}: the name must end in one of .{', .'.join(formats)}.")
    if isinstance(content, Chart):
        with processes(1) as pool:
            replace_file(path, pool.submit(_drawn, content, marks, format_).result())
    else:
        replace_file(
            path, csv_bytes(content, marks) if format_ == "csv" else xlsx_bytes({"Table": (content, marks)})
        )


def _drawn(chart: Chart, marks: Sequence[str], format_: str) -> bytes:
    from sonocadx.engine.render.chart_matplotlib import draw, figure_bytes, finished

    return figure_bytes(finished(draw(chart, marks)), format_)
