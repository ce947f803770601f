"""`sonocadx check` verifies a project's files, and deals with damaged ones and conflicted copies."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.merge_tables import merge_summary
from sonocadx.engine.observer.sync_copies import copies_to_merge, merge_advice
from sonocadx.engine.project.check import check_project, give_up_damaged
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "--give-up",
        action="store_true",
        help="with no backup to hand: set the damaged files aside and go on without them, on record",
    )
    parser.add_argument(
        "--merge-copies",
        action="store_true",
        help="add the answers that are only in a sync program's conflicted copies",
    )


def run(options: Namespace) -> Output:
    if options.give_up:
        with closing(Project(options.project)) as project:
            for name, reason in with_progress(give_up_damaged(project)).items():
                warn(f"Gave up {name}: {reason}.")
    if options.merge_copies:
        _merge_copies(options.project)
    checked = with_progress(check_project(options.project))
    problems = checked.problems.items()
    lines = [*(f"{name}: {reason}" for name, reason in problems), *map(str, checked.copies)]
    text = "\n".join([*lines, str(checked), *merge_advice(checked.copies)])
    return Output(checked.document(), text, status=1 if problems else 0)


def _merge_copies(path: Path) -> None:
    with closing(Project(path)) as project:
        if copies := copies_to_merge(path):
            merged = with_progress(merge(project, copies))
            if merged.conflicts:
                raise InputError(
                    f"{merged.conflicts[0].path}: some answers conflict, so nothing was merged. "
                    "Give this file to 'sonocadx merge', which shows them and lets you choose."
                )
            warn(*merged.notes, merge_summary(merged))
