"""This gives the history as people read it: with today's names for the lesions, filtered, or as a table."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.atomic import new_file
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.places import require_outside
from sonocadx.engine.core.wording import local
from sonocadx.engine.storage.project import Project
from sonocadx.engine.storage.trail import Part, part_name, part_numbers, read_part
from sonocadx.engine.storage.trail_check import broken_links
from sonocadx.engine.study.history import NEW_FILE, NO_VIEW, OF_A_LESION
from sonocadx.engine.study.records import Study
from sonocadx.engine.tables.writing import write_csv

HEADER = ("No.", "When", "Who", "What", "Subject", "Detail")


class Line(NamedTuple):
    number: int
    time: str
    author: str
    what: str
    subject: str
    detail: str

    @property
    def shown(self) -> tuple[str, ...]:
        return str(self.number), local(datetime.fromisoformat(self.time)), *self[2:]


class History(NamedTuple):
    lines: list[Line]
    """The oldest comes first."""
    texts: list[str]
    """A search looks through these, one for each line."""
    problems: dict[str, str]
    views: Sequence[int] = ()
    """Each line has the id of the view that it is about, or -1."""

    def matching(self, search: str = "", what: str = "", author: str = "") -> list[Line]:
        """Each word of the search must be somewhere in the line. A date is a word too."""
        places: Sequence[int] = range(len(self.lines))
        for word in search.casefold().split():
            places = [place for place in places if word in self.texts[place]]
        lines = [self.lines[place] for place in places]
        if what := what.casefold():
            lines = [line for line in lines if line.what.casefold() == what]
        if author := author.casefold():
            lines = [line for line in lines if line.author.casefold() == author]
        return lines

    @property
    def notes(self) -> list[str]:
        return [f"The history may be incomplete. {name}: {reason}." for name, reason in self.problems.items()]


def read_history(project: Project) -> Job[History]:
    numbers, problems = part_numbers(project.path), {}
    parts: dict[int, Part] = {}
    lines: list[Line] = []
    texts, views, names = [], [], _view_names(project.study)
    when = cache(lambda minute: local(datetime.fromisoformat(f"{minute}+00:00")))
    for done, number in enumerate(numbers):
        yield Progress("Reading the history", done, len(numbers))
        try:
            part = read_part(project.path, number)
        except DamagedError as error:
            problems[part_name(number)] = error.reason
            continue
        parts[number] = part._replace(entries=())
        for time, author, what, subject, view, detail, _ in part.entries:
            if what == NEW_FILE:
                continue
            if view != NO_VIEW:
                lesion, place = names.get(view, ("A removed image", ""))
                subject = lesion if what in OF_A_LESION else lesion + place
            lines.append(Line(len(lines) + 1, time, author, what, subject, detail))
            views.append(NO_VIEW if what in OF_A_LESION else view)
            texts.append(f"{when(time[:16])} {author} {what} {subject} {detail}".casefold())
    known = {name: reason for name, reason in project.damaged.items() if name.startswith("history/")}
    return History(lines, texts, dict(broken_links(parts)) | known | problems, views)


def _view_names(study: Study) -> dict[int, tuple[str, str]]:
    return {
        view.id: (name, f", view {place}")
        for name, views in study.views_of.items()
        for place, view in enumerate(views, 1)
    }


def export_history(project: Project, lines: Sequence[Line], out: Path) -> Job[int]:
    """Write the lines as CSV or XLSX, by the file's ending. Times are in UTC."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{out}: the name must end in .csv or .xlsx.")
    require_outside(out, project.path)
    yield Progress("Exporting the history", 0, 0)
    if out.suffix.lower() == ".csv":
        write_csv(out, Line._fields, lines)
    else:
        yield from _write_sheet(out, lines)
    return len(lines)


def _write_sheet(out: Path, lines: Sequence[Line]) -> Job[None]:
    """Write a row at a time, as the history may be long."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("History")
    sheet.freeze_panes = "A2"
    for letter, width in zip("ABCDEF", (9, 26, 18, 12, 28, 90), strict=True):
        sheet.column_dimensions[letter].width = width

    def text(value: str) -> object:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"  # Never a formula.
        return cell

    with new_file(out) as file:
        with closing(sheet):
            sheet.append(Line._fields)
            for done, line in enumerate(lines):
                sheet.append([line.number, *map(text, line[1:])])
                yield Progress("Exporting the history", done, len(lines))
        book.save(file)
