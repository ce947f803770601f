"""`sonocadx runs`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_jobs, jobs_of
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.project.stored_results import Stored, repeat_result, stored_results
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.checkpoint_file import unfinished_runs
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "--repeat", metavar="ID|latest", help="run it again; exit 1 if it comes out differently"
    )
    add_jobs(parser)


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        if options.repeat:
            same, sentence = with_progress(repeat_result(project, options.repeat, jobs_of(options)))
            return Output({"same": same, "verdict": sentence}, sentence, int(not same))
        results = with_progress(stored_results(project))
        for one in unfinished_runs(project):
            warn(
                f"A repeatability run of {one.info.stamp} stopped at {one.done:,} of {one.total:,} "
                "iterations. The same command goes on from there."
            )
    simulated = project.study.simulated
    rows = [
        [one.id, str(one.stamp or ""), one.about, one.problem or one.stale or "Current"] for one in results
    ]
    table = TextTable("Stored results" + f" · {SIMULATED}" * simulated, ["ID", "By", "What", "State"], rows)
    document = {"simulated": simulated, "results": list(map(_described, results))}
    return Output(document, str(table) if rows else "No result has been stored yet.")


def _described(one: Stored) -> dict[str, object]:
    author, time = one.stamp or (None, None)
    states = {"stale": None if one.problem else bool(one.stale), "reason": one.problem or one.stale or None}
    return {"id": one.id, "kind": one.kind, "author": author, "time": time, **states}
