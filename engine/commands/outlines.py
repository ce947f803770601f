"""`sonocadx outlines` compares the outlines with the imported ones, replaces them, or restores one."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_jobs, jobs_of
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.outlining.earlier import earlier_outlines, numbered_view, restore_numbered
from sonocadx.engine.outlining.imported import compare_outlines, use_imported_outlines
from sonocadx.engine.outlining.outline import outline_again
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--use-imported", action="store_true", help="use every imported outline, unless a person drew one")
    add("--again", action="store_true", help="make the automatic outlines anew, with this release's network")
    add("--earlier", metavar="CASE", help="list the outlines that a view had before")
    add = parser.add_argument
    add("--view", type=int, default=1, metavar="N", help="for --earlier: which view (default: 1)")
    add("--restore", type=int, metavar="N", help="for --earlier: bring back the outline with this number")
    add_jobs(parser)


def run(options: Namespace) -> Output:
    if options.restore is not None and not options.earlier:
        raise InputError("--restore goes with --earlier CASE.")
    with closing(Project(options.project)) as project:
        if options.earlier:
            return _earlier(project, options)
        if options.use_imported or options.again:
            job = use_imported_outlines if options.use_imported else outline_again
            notes = with_progress(job(project, jobs_of(options)))
            return Output({"notes": notes}, "\n".join(notes))
        agreement = with_progress(compare_outlines(project, jobs_of(options)))
        warn(*agreement.notes)
        document = {"simulated": project.study.simulated, "notes": agreement.notes, **agreement.document()}
        return Output(document, str(agreement))


def _earlier(project: Project, options: Namespace) -> Output:
    view, lines = numbered_view(project, options.earlier, options.view), []
    if options.restore is not None:
        lines.append(f"Restored: {restore_numbered(project, view, options.restore)}.")
    found = earlier_outlines(project, project.study.view_by_id[view.id])
    lines += [f"{number}. {earlier}" for number, earlier in enumerate(found, 1)]
    document = {"earlier": [earlier.document() for earlier in found]}
    return Output(document, "\n".join(lines) or "This view has no earlier outline.")
