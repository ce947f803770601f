"""`sonocadx import` brings images, masks and pathology into a project."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED, count_of, some
from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.find_files import by_reason
from sonocadx.engine.importing.notes import Note
from sonocadx.engine.importing.run import Imported, import_files
from sonocadx.engine.storage.access import opened_or_created
from sonocadx.engine.tables.mapping import checked_labels, checked_roles

_LISTED = 5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="it is made if it does not exist")
    add("paths", type=Path, nargs="*", metavar="PATH", help="files, folders, DICOMDIRs or ZIP archives")
    tables = parser.add_mutually_exclusive_group()
    tables.add_argument(
        "--table", type=Path, metavar="FILE", help="pathology, as CSV or XLSX (default: one among the images)"
    )
    tables.add_argument("--no-table", action="store_true", help="use no table that lies among the images")
    for flag, form, meaning in (
        ("--column", "ROLE=HEADING", "which column has a role, such as case=Number; side= gives it none"),
        ("--label", "VALUE=MEANING", "what a label, a folder or a mask's colour means, such as B5=malignant"),
        ("--keep", "COLUMN", "keep a column as a variable, without names, dates and long numbers"),
    ):
        add(flag, action="append", default=[], metavar=form, help=f"{meaning} (repeatable)")
    add("--site", default="", metavar="NAME", help="the site of the lesions for which the table gives none")
    add("--largest", action="store_true", help="where a mask holds several lesions, take the largest")
    add("--trust-ids", action="store_true", help="one patient ID is one patient, even with several names")
    add("--recode", action="store_true", help="give every lesion a study code in place of its table name")
    add("--key", type=Path, metavar="FILE", help="the key to the study codes (default: beside the project)")
    add("--details", action="store_true", help="list every row, lesion and file that the notes count")


def run(options: Namespace) -> Output:
    if not options.paths and not options.table:
        raise InputError("Give the images to import, a --table, or both.")
    columns = checked_roles(dict(_pair(text, "--column", "ROLE=HEADING") for text in options.column))
    labels = checked_labels(dict(_pair(text, "--label", "VALUE=MEANING") for text in options.label))
    choices = Choices(site=options.site, largest=options.largest, trust_ids=options.trust_ids)
    with opened_or_created(options.project) as project:
        job = import_files(
            project,
            options.paths,
            table=options.table,
            key_path=options.key,
            recode=options.recode,
            columns=columns,
            labels=labels,
            keep=options.keep,
            no_table=options.no_table,
            choices=choices,
        )
        return report(with_progress(job), project.study.simulated, options.details)


def _pair(text: str, flag: str, form: str) -> tuple[str, str]:
    """A heading may hold an equals sign, and so may a label."""
    first, equals, second = text.partition("=") if flag == "--column" else text.rpartition("=")
    if not equals:
        raise InputError(f"{flag} '{text}' is not {form}.")
    return first, second


def report(imported: Imported, simulated: bool, details: bool = False) -> Output:
    warn(*(_line(note, details) for note in imported.findings))
    holds = f"The project holds {imported.totals}."
    lines = [f"{SIMULATED}. {holds}" if simulated else holds]
    if imported.skipped:
        lines.append(f"Skipped {count_of(len(imported.skipped), 'file')}:")
    for files in by_reason(imported.skipped).values():
        shown = files if details else files[:_LISTED]
        lines += [f"  {file.path}: {file.reason}" for file in shown]
        if more := len(files) - len(shown):
            lines.append(f"    and {more:,} more like these (--details lists them)")
    extras = {
        "skipped": [file._asdict() for file in imported.skipped],
        "rows_without_image": imported.rows_without_image,
        "lesions_without_row": imported.lesions_without_row,
        "notes": imported.notes,
        "findings": [
            {"title": note.title, "count": len(note.items), "items": note.items, "grave": note.grave}
            for note in imported.findings
        ],
        "simulated": simulated,
    }
    return Output(imported.totals._asdict() | extras, "\n".join(lines))


def _line(note: Note, details: bool) -> str:
    if not note.items:
        return str(note)
    if details or len(note.items) <= _LISTED:
        return f"{note.heading}: {', '.join(note.items)}.{note.hint}"
    return f"{note.heading}: {some(note.items, _LISTED)} (--details lists them).{note.hint}"
