"""Turns a manuscript into files. This runs in another process, which alone loads the heavy libraries."""

from collections.abc import Mapping, Sequence

from sonocadx.engine.render.spreadsheets import csv_bytes, xlsx_bytes
from sonocadx.engine.report.blocks import Figure, Manuscript, stem


def drawn(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    from sonocadx.engine.report.illustrations import illustrate

    return illustrate(figure.content, figure.marks, formats)


def printed(format_: str, manuscript: Manuscript, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of one format of document or table, by name."""
    tables = manuscript.tables
    if format_ == "csv":
        return {f"tables/{stem(one)}.csv": csv_bytes(one.content, one.marks) for one in tables}
    if format_ == "xlsx":
        return {"tables/tables.xlsx": xlsx_bytes({one.name: (one.content, one.marks) for one in tables})}
    if format_ == "html":
        from sonocadx.engine.report.html import html_page

        return {"report.html": html_page(manuscript, pictures)}
    from sonocadx.engine.report.docx import word_document

    return {"report.docx": word_document(manuscript, pictures)}
