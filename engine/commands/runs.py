"""`sonocadx runs` lists a project's stored results, and shows, renames or repeats one."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, warn, with_progress
from sonocadx.engine.commands.flags import add_jobs, jobs_of
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.project.stored_results import (
    all_results,
    check_results,
    find_result,
    repeat_result,
)
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.results.listing import rename_result
from sonocadx.engine.storage.checkpoint_file import unfinished_runs
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--show", metavar="RESULT", help="print a stored result, given by its ID, its name or 'latest'")
    add("--repeat", metavar="RESULT", help="run it again; exit 1 if it comes out differently")
    add("--rename", nargs=2, metavar=("RESULT", "NAME"), help="give it another name")
    add_jobs(parser)


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        if options.repeat:
            verdict = with_progress(repeat_result(project, options.repeat, Options(n_jobs=jobs_of(options))))
            document = {"same": verdict.same, "verdict": verdict.sentence}
            return Output(document, verdict.sentence, 0 if verdict.same else 1)
        if options.show:
            return _show(project, options.show)
        if options.rename:
            wanted, name = options.rename
            rename_result(project, find_result(project, wanted).id, name)
        return _list(project)


def _show(project: Project, wanted: str) -> Output:
    listed = find_result(project, wanted)
    if stale := with_progress(listed.analysis.why_stale(project, listed.id)):
        warn(stale)
    result = listed.analysis.open(project, listed.id)
    return outcome_output(result.outcome)._replace(document=listed.analysis.full_json(result))


def _list(project: Project) -> Output:
    results = with_progress(check_results(project, all_results(project)))
    for run in unfinished_runs(project):
        warn(
            f"A repeatability run of {run.info.stamp} stopped at {run.done:,} of {run.total:,} "
            "iterations. The same command goes on from there."
        )
    simulated = project.study.simulated
    rows = [
        [listed.id, listed.name, str(listed.stamp or ""), listed.about, listed.problem or stale or "Current"]
        for listed, stale in results
    ]
    title = f"Stored results · {SIMULATED}" if simulated else "Stored results"
    table = TextTable(title, ["ID", "Name", "By", "What", "State"], rows)
    document = {"simulated": simulated, "results": [result.json() for result in results]}
    return Output(document, str(table) if rows else "No result has been stored yet.")
