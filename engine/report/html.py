"""This module sets a manuscript as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files

from PIL import Image

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import file_stem, is_figures, printable, prose
from sonocadx.engine.report.blocks import Figure, Heading, Manuscript, Paragraph, Table, legend, stem
from sonocadx.engine.report.column_widths import TEXT_MM, is_short, page_wide_parts, without_repeats

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def html_page(manuscript: Manuscript, pictures: Mapping[str, bytes]) -> bytes:
    """Set the page. `pictures` has each figure's PNG, by its name."""
    style = (files("sonocadx.resources") / "report" / "page.css").read_text("utf-8")
    head = " · ".join(manuscript.marks).upper()
    chapters = (block.text for block in manuscript.blocks if isinstance(block, Heading) and block.level == 1)
    links = "".join(f'<a href="#{file_stem(chapter)}">{chapter}</a>' for chapter in chapters)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(manuscript.title)}</title>",
        f'<style>\n{style}@page {{ @top-right {{ content: "{head}"; }} }}\n</style>\n</head>\n<body>',
        f'<h1>{escape(manuscript.title)}</h1>\n<p class="subtitle">{escape(manuscript.subtitle)}</p>',
        f"<nav>{links}</nav>",
    ]
    for block in manuscript.blocks:
        match block:
            case Heading(text, 1, new_page):
                kind = "page" if new_page else "chapter"
                lines.append(f'<h2 id="{file_stem(text)}" class="{kind}">{escape(text)}</h2>')
            case Heading(text):
                lines.append(f"<h3>{escape(text)}</h3>")
            case Paragraph(text, style, lead):
                opening = f"<b>{escape(lead)}</b> " if lead else ""
                lines.append(f'<p class="{style}">{opening}{escape(prose(text))}</p>')
            case Figure():
                lines.append(_figure(block, pictures[block.name]))
            case Table():
                lines += _table(block)
    return printable("\n".join([*lines, "</body>\n</html>\n"])).encode()


def _caption(exhibit: Figure | Table) -> str:
    return f"<figcaption><b>{exhibit.name}.</b> {escape(legend(exhibit))}</figcaption>"


def _figure(figure: Figure, png: bytes) -> str:
    with Image.open(io.BytesIO(png)) as image:
        share = 25.4 * image.width / image.info["dpi"][0] / TEXT_MM
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    picture = f'<img style="width: {share:.1%}" alt="{escape(figure.content.title)}" src="{source}">'
    return f'<figure id="{stem(figure)}" class="whole">{picture}{_caption(figure)}</figure>'


def _table(table: Table) -> Iterator[str]:
    printed = table.printed
    whole = ' class="whole"' if is_short(printed) else ""
    yield f'<figure id="{stem(table)}"{whole}>{_caption(table)}'
    for part in page_wide_parts(printed):
        yield from _grid(part)
    if printed.note:
        yield f'<p class="note">{escape(printed.note)}</p>'
    yield "</figure>"


def _grid(table: TextTable) -> Iterator[str]:
    header = "".join(f'<th scope="col">{escape(title)}</th>' for title in table.header)
    yield f"<table>\n<thead><tr>{header}</tr></thead>\n<tbody>"
    for row in without_repeats(table):
        yield f"<tr>{''.join(map(_cell, row))}</tr>"
    yield "</tbody>\n</table>"


def _cell(text: str) -> str:
    kind = "figures" if is_figures(text) else "inset" if text.startswith(" ") else ""
    opening = f'<td class="{kind}">' if kind else "<td>"
    return f"{opening}{escape(text.strip())}</td>"
