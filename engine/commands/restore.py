"""`sonocadx restore` makes a project from a backup."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.project.backup import restore_backup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="FILE.zip")
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a new name")


def run(options: Namespace) -> Output:
    files = with_progress(restore_backup(options.backup, options.project)).files
    return Output(
        {"path": str(options.project), "files": files},
        f"Restored {options.project}, and verified its {count_of(files, 'file')}.",
    )
