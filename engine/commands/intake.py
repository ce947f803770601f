"""`sonocadx import`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED, count_of
from sonocadx.engine.importing.run import Imported, import_files
from sonocadx.engine.storage.access import opened_or_created
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.mapping import ROLES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("paths", type=Path, nargs="*", metavar="PATH", help="files, folders, DICOMDIRs or ZIP archives")
    add("--table", type=Path, metavar="FILE", help="pathology, as CSV or XLSX")
    add("--column", action="append", default=[], metavar="ROLE=HEADING", help="such as case=Number")
    add("--label", action="append", default=[], metavar="VALUE=MEANING", help="such as B5=malignant")
    add("--recode", action="store_true", help="give every lesion a study code in place of its table name")
    add("--key", type=Path, metavar="FILE", help="the key to the study codes (default: beside the project)")


def run(options: Namespace) -> Output:
    if not options.paths and not options.table:
        raise InputError("Give the images to import, a --table, or both.")
    if (options.column or options.label) and not options.table:
        raise InputError("--column and --label describe a --table.")
    columns, labels = dict(map(_column, options.column)), dict(map(_label, options.label))
    with opened_or_created(options.project) as project:
        imported = with_progress(
            import_files(project, options.paths, options.table, options.key, options.recode, columns, labels)
        )
        return report(imported, project.study.simulated)


def _column(text: str) -> tuple[str, str]:
    role, equals, heading = text.partition("=")
    if not equals or role.strip().lower() not in ROLES:
        raise InputError(f"--column '{text}' is not ROLE=HEADING, with a role from {', '.join(ROLES)}.")
    return role.strip().lower(), heading.strip()


def _label(text: str) -> tuple[str, Pathology]:
    value, equals, meaning = text.rpartition("=")
    if not equals or meaning.strip().lower() not in list(Pathology):
        raise InputError(
            f"--label '{text}' is not VALUE=MEANING, with a meaning from {', '.join(Pathology)}."
        )
    return value.strip(), Pathology(meaning.strip().lower())


def report(imported: Imported, simulated: bool) -> Output:
    totals, skipped, notes, rows, lesions = imported
    warn(*notes)
    lines = [f"{SIMULATED}. " * simulated + f"The project holds {totals}."]
    if skipped:
        lines += [
            f"Skipped {count_of(len(skipped), 'file')}:",
            *(f"  {path}: {reason}" for path, reason in skipped),
        ]
    extras = {
        "skipped": [file._asdict() for file in skipped],
        "rows_without_image": rows,
        "lesions_without_row": lesions,
        "notes": notes,
        "simulated": simulated,
    }
    return Output(totals._asdict() | extras, "\n".join(lines))
