"""`sonocadx check`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.project.check import check_project, give_up_damaged
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "--give-up",
        action="store_true",
        help="with no backup to hand: set the damaged files aside and go on without them, on record",
    )


def run(options: Namespace) -> Output:
    if options.give_up:
        with closing(Project(options.project)) as project:
            for name, reason in with_progress(give_up_damaged(project)).items():
                warn(f"Gave up {name}: {reason}.")
    checked = with_progress(check_project(options.project))
    problems = checked.problems.items()
    return Output(
        {
            "ok": not problems,
            "problems": [{"path": name, "reason": reason} for name, reason in problems],
            "files": checked.files,
            "given_up": checked.given_up,
        },
        "\n".join([*(f"{name}: {reason}" for name, reason in problems), str(checked)]),
        status=1 if problems else 0,
    )
