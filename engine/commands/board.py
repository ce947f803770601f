"""`sonocadx board`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.storage.observer_files import damaged_sessions
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        return report(project)


def report(project: Project) -> Output:
    if (board := read_board(project)) is None:
        raise InputError(
            f"{project.path}: there is no observer study yet. Set one up with 'sonocadx design'."
        )
    readers = [
        {
            "reader": standing.reader,
            "session": standing.session or None,
            "resume": standing.resume and standing.resume.isoformat(),
            "package": standing.has_package,
        }
        for standing in board.standings
    ]
    document = {"frozen": board.frozen, "simulated": project.study.simulated, "readers": readers}
    document["damaged"] = [str(error.path) for error in damaged_sessions(project)]
    return Output(document, "\n\n".join(map(str, (board.summary, board.table, board.record))))
