"""A manuscript is plain data, which the web page, the Word document and the preview all set."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import file_stem, typeset
from sonocadx.imaging.scan import Pixels

MOST_ROWS = 60
_ROWS_OF_A_LONG_TABLE = 15


class Step(NamedTuple):
    text: str
    left_out: Sequence[str] = ()
    """These are lost on the way to the next step."""


class Arm(NamedTuple):
    """An arm follows one data set into the analyses that took the same lesions of it."""

    title: str
    steps: Sequence[Step]


class Flow(NamedTuple):
    title: str
    caption: str
    arms: Sequence[Arm]


class Picture(NamedTuple):
    title: str
    pixels: Pixels
    width_mm: float
    depth_mm: float
    calibrated: bool


class Plate(NamedTuple):
    """A plate sets scans side by side."""

    title: str
    caption: str
    pictures: Sequence[Picture]


Drawing = Chart | Flow | Plate


class Heading(NamedTuple):
    text: str
    level: int = 2
    new_page: bool = False


class Paragraph(NamedTuple):
    text: str
    style: str = "body"
    """The other styles are warning, note, bullet and reference."""
    lead: str = ""
    """These words open the paragraph, in bold."""


class Figure(NamedTuple):
    name: str
    content: Drawing
    marks: Sequence[str]

    def __str__(self) -> str:
        return self.name


class Table(NamedTuple):
    name: str
    content: TextTable
    marks: Sequence[str]
    whole: bool = False
    """If so, the documents print every row, however many there are."""

    def __str__(self) -> str:
        return self.name

    @property
    def printed(self) -> TextTable:
        """This is the table as the documents show it. The spreadsheets have every row."""
        table, count = self.content, len(self.content.rows)
        if count > MOST_ROWS and not self.whole:
            cut = (
                f"The first {_ROWS_OF_A_LONG_TABLE} of {count:,} rows. The XLSX and CSV files have them all."
            )
            table = table._replace(
                rows=table.rows[:_ROWS_OF_A_LONG_TABLE], note=f"{table.note} {cut}".strip()
            )
        return typeset(table)


class LesionData(NamedTuple):
    """These are a result's figures for each lesion, which go into a CSV file and not into the documents."""

    title: str
    rows: Sequence[Mapping[str, object]]
    marks: Sequence[str]


Exhibit = Figure | Table
Block = Heading | Paragraph | Exhibit


def stem(exhibit: Exhibit) -> str:
    """Name an exhibit's file so that it sorts in the manuscript's order."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(2), exhibit.name)
    return file_stem(f"{padded} {exhibit.content.title}")


def legend(exhibit: Exhibit) -> str:
    """Give the words that follow an exhibit's name."""
    title = exhibit.content.title
    if exhibit.marks:
        title += f" [{', '.join(exhibit.marks).lower()}]"
    if not title.endswith((".", "?")):
        title += "."
    return title if isinstance(exhibit, Table) else f"{title} {exhibit.content.caption}".strip()


class Manuscript(NamedTuple):
    title: str
    subtitle: str
    marks: Sequence[str]
    """These head every page."""
    main_text: Sequence[Block]
    supplement: Sequence[Block]
    lesion_data: Sequence[LesionData] = ()

    @property
    def blocks(self) -> list[Block]:
        return [*self.main_text, *self.supplement]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


class Part:
    """A part is the main text or the supplement. It numbers tables and figures as they are made."""

    def __init__(self, prefix: str = "") -> None:
        self.blocks: list[Block] = []
        self._prefix, self._tables, self._figures = prefix, 0, 0

    def add(self, *blocks: Block | str) -> None:
        """Add blocks, and a paragraph for each string that is not empty."""
        self.blocks += [Paragraph(block) if isinstance(block, str) else block for block in blocks if block]

    def table(self, content: TextTable, marks: Sequence[str], whole: bool = False) -> Table:
        self._tables += 1
        return Table(f"Table {self._prefix}{self._tables}", content, marks, whole)

    def exhibit(self, content: TextTable | Drawing, marks: Sequence[str]) -> Exhibit:
        if isinstance(content, TextTable):
            return self.table(content, marks)
        self._figures += 1
        return Figure(f"Figure {self._prefix}{self._figures}", content, marks)
