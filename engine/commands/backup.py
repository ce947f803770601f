"""`sonocadx backup` writes a project as one archive."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.observer.sync_copies import merge_advice
from sonocadx.engine.project.backup import backed_up, backup_path, write_backup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "--out", type=Path, metavar="FILE.zip", help="default: beside the project, with the date"
    )


def run(options: Namespace) -> Output:
    out = options.out or backup_path(options.project)
    checked = with_progress(write_backup(options.project, out))
    document = {
        "path": str(out),
        "files": checked.files,
        "copies": [copy.document() for copy in checked.copies],
    }
    return Output(document, "\n".join([backed_up(checked, out), *merge_advice(checked.copies)]))
