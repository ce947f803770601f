"""Turns a manuscript into files. This runs in another process, which alone loads the heavy libraries."""

from collections.abc import Mapping, Sequence

from sonocadx.engine.manuscript.blocks import Figure, Manuscript, stem
from sonocadx.engine.reports.sheets import csv_bytes, xlsx_bytes


def drawn(figure: Figure, formats: Sequence[str]) -> dict[str, bytes]:
    from sonocadx.engine.manuscript.illustrations import illustrate

    return illustrate(figure.content, figure.marks, formats)


def printed(format_: str, manuscript: Manuscript, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of one format of document or table, by name."""
    tables = manuscript.tables
    if format_ == "csv":
        return {f"tables/{stem(one)}.csv": csv_bytes(one.content, one.marks) for one in tables}
    if format_ == "xlsx":
        return {"tables/tables.xlsx": xlsx_bytes({one.name: (one.content, one.marks) for one in tables})}
    if format_ == "html":
        from sonocadx.engine.manuscript.html_page import html_page

        return {"report.html": html_page(manuscript, pictures)}
    from sonocadx.engine.manuscript.word_document import word_document

    return {"report.docx": word_document(manuscript, pictures)}
