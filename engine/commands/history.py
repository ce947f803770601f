"""`sonocadx history` shows or exports who changed what."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.project.history import HEADER, export_history, read_history
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "--search",
        default="",
        metavar="WORDS",
        help="only entries with all of these, such as a lesion or 2026-03",
    )
    add("--what", default="", metavar="KIND", help="only this kind, such as mark, outline or pathology")
    add("--author", default="", metavar="NAME", help="only this person's changes")
    add("--out", type=Path, metavar="FILE", help="write the entries as .csv or .xlsx")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        history = with_progress(read_history(project))
    lines = history.matching(options.search, options.what, options.author)
    warn(*history.notes)
    count = f"{len(lines):,} of {len(history.lines):,} entries"
    if options.out:
        with_progress(export_history(project, lines, options.out))
        text = f"Wrote {count} to {options.out}."
    else:
        rows = [[" ".join(cell.split()) for cell in line.shown] for line in lines] if not options.json else []
        text = str(TextTable("History", HEADER, rows, f"{count}."))
    return Output({"entries": [line._asdict() for line in lines], "notes": history.notes}, text)
