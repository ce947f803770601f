"""A project's repeatability runs and other stored analyses, as one list."""

from typing import NamedTuple

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.repeatability.repeat import repeat_run
from sonocadx.engine.repeatability.tables import run_title
from sonocadx.engine.results.file import analysis_ids, kind_of, read_analysis
from sonocadx.engine.results.staleness import run_staleness
from sonocadx.engine.results.store import repeat_analysis, why_stale
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp


class Stored(NamedTuple):
    id: str
    kind: str
    stamp: Stamp | None = None
    about: str = ""
    stale: str = ""
    """What has changed since."""
    problem: str = ""
    """Why it, or what it was made from, cannot be read."""


def stored_results(project: Project, only_latest: bool = False) -> Job[list[Stored]]:
    """The newest first. With `only_latest`, one of each kind."""
    kinds, found = _kinds(project), []
    if only_latest:
        latest = {kind: id_ for id_, kind in reversed(kinds.items())}
        kinds = {id_: kind for id_, kind in kinds.items() if id_ == latest[kind]}
    for done, (id_, kind) in enumerate(kinds.items()):
        yield Progress("Comparing with the project", done, len(kinds))
        try:
            if kind == "repeatability":
                run = project.load_run(id_)
                about = ", ".join(run_title((run.info, run.settings)).splitlines()[1:])
                found.append(
                    Stored(id_, kind, run.info.stamp, about, (yield from run_staleness(project, run)))
                )
            else:
                one = read_analysis(project, id_)
                found.append(Stored(id_, kind, one.stamp, one.outcome.title, why_stale(project, one)))
        except DamagedError as error:
            found.append(Stored(id_, kind, problem=str(error)))
    return found


def repeat_result(project: Project, id_: str, n_jobs: int | None = None) -> Job[tuple[bool, str]]:
    """Whether it came out the same, and a sentence on that. 'latest' is the newest."""
    kinds = _kinds(project)
    id_ = next(iter(kinds), id_) if id_ == "latest" else id_
    if id_ not in kinds:
        raise InputError(f"{project.path}: there is no stored result '{id_}'. 'sonocadx runs' lists them.")
    if kinds[id_] == "repeatability":
        repeated = yield from repeat_run(project, id_, n_jobs)
        stale = yield from run_staleness(project, project.load_run(id_), n_jobs)
        same, sentence = repeated.same, repeated.sentence
    else:
        analysis = read_analysis(project, id_)
        same = yield from repeat_analysis(project, analysis, n_jobs)
        sentence, stale = repeat_verdict(same), why_stale(project, analysis)
    return same, f"{sentence} {stale}".strip()


def _kinds(project: Project) -> dict[str, str]:
    kinds = dict.fromkeys(project.run_ids(), "repeatability") | {
        one: kind_of(one) for one in analysis_ids(project)
    }
    return dict(sorted(kinds.items(), reverse=True))
