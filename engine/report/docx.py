"""This module sets a manuscript as a Word document, in styles that a journal's template can restyle."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import printable, prose
from sonocadx.engine.report.blocks import Figure, Heading, Manuscript, Paragraph, Table, legend
from sonocadx.engine.report.column_widths import (
    TEXT_MM,
    column_widths,
    is_short,
    page_wide_parts,
    without_repeats,
)

_PAGE_MM, _TALLEST_MM = (210, 297), 215
_SERIF, _SANS = "Times New Roman", "Arial"
# Font, size, bold, and the space before and after, in points.
_STYLES = {
    "Normal": (_SERIF, 11, False, 0, 7),
    "Title": (_SANS, 17, True, 0, 6),
    "Subtitle": (_SANS, 9, False, 0, 14),
    "Heading 1": (_SANS, 13, True, 16, 5),
    "Heading 2": (_SANS, 10.5, True, 11, 3),
    "Caption": (_SANS, 8.5, False, 8, 5),
    "Header": (_SANS, 8, True, 0, 0),
    "Footer": (_SANS, 8, False, 0, 0),
    "List Bullet": (_SERIF, 11, False, 0, 4),
    "Warning": (_SANS, 9.5, True, 3, 7),
    "Note": (_SANS, 8, False, 3, 11),
    "Reference": (_SERIF, 9.5, False, 0, 3),
    "Table Text": (_SANS, 8, False, 1.5, 1.5),
    "Table Heading": (_SANS, 8, True, 2, 2),
}
_PARAGRAPHS = {"body": "Normal", "bullet": "List Bullet"}


def word_document(manuscript: Manuscript, pictures: Mapping[str, bytes]) -> bytes:
    """Set the document. `pictures` has each figure's PNG, by its name."""
    document, content = _blank(manuscript), io.BytesIO()
    _paragraph(document, "Title", manuscript.title)
    _paragraph(document, "Subtitle", printable(manuscript.subtitle))
    for block in manuscript.blocks:
        match block:
            case Heading(text, level, new_page):
                heading = _paragraph(document, f"Heading {level}", printable(text))
                heading.paragraph_format.page_break_before = new_page
            case Paragraph(text, style, lead):
                paragraph = _paragraph(document, _PARAGRAPHS.get(style, style.capitalize()))
                if lead:
                    paragraph.add_run(f"{printable(lead)} ").bold = True
                paragraph.add_run(prose(text).replace(" %", "\N{NO-BREAK SPACE}%"))
            case Figure():
                _figure(document, block, pictures[block.name])
            case Table():
                _table(document, block)
    document.save(content)
    return content.getvalue()


def _paragraph(document: Any, style: str, text: str = "") -> Any:
    """The style is set by its id, since python-docx goes through every style to find one by name."""
    paragraph = document.add_paragraph(text)
    paragraph._p.style = style.replace(" ", "")
    return paragraph


def _xml(tag: str, rest: str = "/>") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {rest}")


def _blank(manuscript: Manuscript) -> Any:
    document: Any = docx.Document()
    about, section = document.core_properties, document.sections[0]
    about.title, about.author, about.comments = manuscript.title, "", ""
    about.created = about.modified = datetime.now(UTC)
    section.page_width, section.page_height = map(Mm, _PAGE_MM)
    section.left_margin = section.right_margin = Mm((_PAGE_MM[0] - TEXT_MM) / 2)
    section.top_margin = section.bottom_margin = Mm(22)
    for name, (font, size, bold, before, after) in _STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's theme fonts would win over a font's name.
        for setting in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            setting.getparent().remove(setting)
        style.font.name, style.font.size, style.font.bold = font, Pt(size), bold
        style.font.color.rgb = RGBColor.from_string("8A3200" if name == "Warning" else "000000")
        layout = style.paragraph_format
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.line_spacing = 1.12 if name == "Normal" else 1
    hanging = document.styles["Reference"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Mm(6), Mm(-6)
    head, foot = section.header.paragraphs[0], section.footer.paragraphs[0]
    head.text, head.alignment = " · ".join(manuscript.marks).upper(), WD_ALIGN_PARAGRAPH.RIGHT
    foot.alignment = WD_ALIGN_PARAGRAPH.CENTER
    foot._p.append(_xml("fldSimple", 'w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    return document


def _caption(document: Any, exhibit: Figure | Table) -> Any:
    caption = _paragraph(document, "Caption")
    caption.add_run(f"{exhibit.name}. ").bold = True
    caption.add_run(printable(legend(exhibit)))
    caption.paragraph_format.keep_together = True
    return caption.paragraph_format


def _figure(document: Any, figure: Figure, png: bytes) -> None:
    holder = document.add_paragraph()
    holder.alignment = WD_ALIGN_PARAGRAPH.CENTER
    layout = holder.paragraph_format
    layout.keep_with_next, layout.line_spacing, layout.space_before, layout.space_after = True, 1, Pt(6), 0
    picture = holder.add_run().add_picture(io.BytesIO(png))
    scale = min(1, Mm(_TALLEST_MM) / picture.height)
    picture.width, picture.height = int(scale * picture.width), int(scale * picture.height)
    picture._inline.attrib.update({"distL": "0", "distR": "0"})
    picture._inline.docPr.set("descr", printable(figure.content.title))
    caption = _caption(document, figure)
    caption.space_before, caption.space_after = Pt(2), Pt(12)


def _table(document: Any, table: Table) -> None:
    printed = table.printed
    _caption(document, table).keep_with_next = True
    parts = list(page_wide_parts(printed))
    for part in parts:
        _grid(document, part)
        note = _paragraph(document, "Note", printed.note if part is parts[-1] else "")
        if not note.text:
            note.paragraph_format.space_before = note.paragraph_format.space_after = 0


def _grid(document: Any, table: TextTable) -> None:
    """The table is written as XML, since python-docx takes a millisecond for each cell."""
    widths = [Mm(width).twips for width in column_widths(table)]
    rules = "".join(f'<w:{side} w:val="single" w:sz="8"/>' for side in ("top", "bottom"))
    margins = "".join(f'<w:{side} w:w="60" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    rows, body, whole = (
        [_row(table.header, widths, heading=True, keep=True)],
        without_repeats(table),
        is_short(table),
    )
    for place, cells in enumerate(body, 1):
        keep = bool(table.note) if place == len(body) else whole or place == 1
        rows.append(_row(cells, widths, heading=False, keep=keep))
    grid = _xml(
        "tbl",
        f'><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{rules}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>",
    )
    document.element.body.sectPr.addprevious(grid)


def _row(cells: Sequence[str], widths: Sequence[int], heading: bool, keep: bool) -> str:
    """Write a row. To `keep` it is to keep it on the page of what follows."""
    look = (
        '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
        if heading
        else ""
    )
    layout = f'<w:pStyle w:val="{"TableHeading" if heading else "TableText"}"/>'
    if keep:
        layout += "<w:keepNext/>"
    content = "".join(
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{look}</w:tcPr><w:p><w:pPr>{layout}</w:pPr>'
        f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
        for text, width in zip(cells, widths, strict=True)
    )
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if heading else ''}</w:trPr>{content}</w:tr>"
