"""A manuscript as plain data, which the HTML page and the Word document both set."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import file_stem, typeset
from sonocadx.imaging.scan import Pixels

MOST_ROWS = 160
_PAPERS_NUMBER = re.compile(r"^((?:Table|Figure) \d+)\. ")


class Step(NamedTuple):
    text: str
    left_out: Sequence[str] = ()
    """On the way to the next step."""


class Flow(NamedTuple):
    """A flow diagram, with an arm for each study."""

    title: str
    caption: str
    arms: Sequence[tuple[str, Sequence[Step]]]


class Picture(NamedTuple):
    title: str
    pixels: Pixels
    width_mm: float
    depth_mm: float
    calibrated: bool


class Plate(NamedTuple):
    """Scans, side by side."""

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
    """Or warning, note, bullet or reference."""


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
    most_rows: int = MOST_ROWS

    def __str__(self) -> str:
        return self.name

    @property
    def printed(self) -> TextTable:
        """As the documents show it. The files of tables have every row."""
        table, count = self.content, len(self.content.rows)
        if count > self.most_rows:
            cut = f"The first {self.most_rows} of {count:,} rows. The XLSX and CSV files have them all."
            table = table._replace(rows=table.rows[: self.most_rows], note=f"{table.note} {cut}".strip())
        return typeset(table)


Block = Heading | Paragraph | Figure | Table


def stem(exhibit: Figure | Table) -> str:
    """Its file's name, which sorts in the manuscript's order."""
    return file_stem(re.sub(r"\d+", lambda n: n[0].zfill(2), exhibit.name) + " " + exhibit.content.title)


def legend(exhibit: Figure | Table) -> str:
    """What follows its name."""
    caption = "" if isinstance(exhibit, Table) else exhibit.content.caption
    marks = f" [{', '.join(exhibit.marks).lower()}]" * bool(exhibit.marks)
    title = exhibit.content.title + marks
    return f"{title}{'.' * (not title.endswith(('.', '?')))} {caption}".strip()


class Manuscript(NamedTuple):
    title: str
    subtitle: str
    marks: Sequence[str]
    """For the head of every page."""
    blocks: Sequence[Block]

    @property
    def figures(self) -> list[Figure]:
        return [one for one in self.blocks if isinstance(one, Figure)]

    @property
    def tables(self) -> list[Table]:
        return [one for one in self.blocks if isinstance(one, Table)]


class Draft:
    """Numbers tables and figures as they are made. Those of the supplement are placed at once."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.supplement: list[Block] = []
        self.marks: Sequence[str] = ()
        """Those of the result that is being written up."""
        self.facts: dict[str, object] = {}
        """What the checklists can point to."""
        self._counts: Counter[str] = Counter()
        self._renamed: dict[str, str] = {}

    def add(self, *blocks: Block | str) -> None:
        self.blocks += [Paragraph(one) if isinstance(one, str) else one for one in blocks if one]

    def table(self, table: TextTable, supplement: bool = False, most_rows: int = MOST_ROWS) -> Table:
        name, title = self._name("Table", table.title, supplement)
        # A note may point to a table by its number in the paper.
        note = re.sub(r"Table \d+", lambda old: self._renamed.get(old[0], old[0]), table.note)
        made = Table(name, table._replace(title=title, note=note), self.marks, most_rows)
        self.supplement += [made] * supplement
        return made

    def figure(self, content: Drawing, supplement: bool = False) -> Figure:
        name, title = self._name("Figure", content.title, supplement)
        made = Figure(name, content._replace(title=title), self.marks)
        self.supplement += [made] * supplement
        return made

    def _name(self, kind: str, title: str, supplement: bool) -> tuple[str, str]:
        series = f"{kind} {'S' * supplement}"
        self._counts[series] += 1
        name = f"{series}{self._counts[series]}"
        if numbered := _PAPERS_NUMBER.match(title):
            self._renamed.setdefault(numbered[1], name)
        return name, _PAPERS_NUMBER.sub("", title)
