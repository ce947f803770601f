"""These functions turn a manuscript into files. They run in other processes, which load matplotlib."""

import gc
from collections.abc import Mapping, Sequence
from importlib import import_module

from sonocadx.engine.core.garbage import collect_rarely
from sonocadx.engine.render.spreadsheets import csv_bytes, xlsx_bytes
from sonocadx.engine.render.table import Number, TextTable
from sonocadx.engine.render.typesetting import file_stem
from sonocadx.engine.report.blocks import Figure, LesionData, Manuscript, stem


def load_libraries() -> None:
    collect_rarely()
    import_module("sonocadx.engine.report.illustrations")
    gc.freeze()


def drawn(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    from sonocadx.engine.report.illustrations import illustrate

    return illustrate(figure.content, figure.marks, formats)


def printed(format_: str, manuscript: Manuscript, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """Give the files of one format of document or table, by name."""
    tables = manuscript.tables
    if format_ == "csv":
        files = {f"tables/{stem(table)}.csv": csv_bytes(table.content, table.marks) for table in tables}
        for number, data in enumerate(manuscript.lesion_data, 1):
            files[f"tables/{file_stem(f'lesions {number:02d} {data.title}')}.csv"] = csv_bytes(
                _table(data), data.marks
            )
        return files
    if format_ == "xlsx":
        sheets = {table.name: (table.content, table.marks) for table in tables}
        return {"tables/tables.xlsx": xlsx_bytes(sheets)}
    if format_ == "html":
        from sonocadx.engine.report.html import html_page

        return {"report.html": html_page(manuscript, pictures)}
    from sonocadx.engine.report.docx import word_document

    return {"report.docx": word_document(manuscript, pictures)}


def _table(data: LesionData) -> TextTable:
    header = list(data.rows[0])
    return TextTable(data.title, header, [[_cell(row.get(key)) for key in header] for row in data.rows])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return Number("", value)
    return "" if value is None else str(value)
