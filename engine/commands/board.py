"""`sonocadx board` shows each reader's progress."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.progress import board_document, read_board
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        return report(project)


def report(project: Project) -> Output:
    if (board := read_board(project)) is None:
        raise InputError(f"{project.path}: there is no reader study yet. Set one up with 'sonocadx design'.")
    parts = [board.summary, board.table, board.record]
    if board.computer:
        parts.insert(1, f"The computer is a reader too: {board.computer}.")
    return Output(board_document(project, board), "\n\n".join(map(str, parts)))
