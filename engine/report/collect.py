"""This module opens a project's stored results for a report, and says which of them go in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.agreement.run import Settings as AgreementSettings
from sonocadx.engine.cohort.summary import project_cohort
from sonocadx.engine.core.errors import EXPECTED, DamagedError, InputError, explain
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.observer.readings import compared_ratings, damage_notes, project_ratings
from sonocadx.engine.performance.analysis import PERFORMANCE
from sonocadx.engine.performance.settings import Settings as PerformanceSettings
from sonocadx.engine.project.history import read_history
from sonocadx.engine.project.stored_results import all_results, find_result
from sonocadx.engine.render.outcome import Input
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.report.contents import Contents, Reported, by_analysis, resource, resting_on, topic_of
from sonocadx.engine.report.flow import intake_of
from sonocadx.engine.report.old_results import brought_up_to_date
from sonocadx.engine.report.provenance import digest, origin_of
from sonocadx.engine.report.readers import example_lesions
from sonocadx.engine.results.analysis import Analysis, Options, Result
from sonocadx.engine.results.listing import Listed
from sonocadx.engine.results.staleness import snapshot
from sonocadx.engine.storage.observer_files import read_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Settings as RepeatabilitySettings
from sonocadx.engine.tables.lexicons import EDITIONS, load_lexicon

Made = list[tuple[Analysis[Any, Any], Result[Any, Any]]]


def gather(project: Project, n_jobs: int | None = None, complete: bool = False) -> Job[Contents]:
    """Open every stored result. With `complete`, run repeatability and the readers' analyses if need be."""
    yield Progress("Gathering the results", 0, 0)
    options, missing = Options(n_jobs=n_jobs), list[str]()
    made = (yield from _run_the_usual(project, options, missing)) if complete else []
    fresh = {result.id: result for _, result in made}
    stored, results, damaged = all_results(project)[::-1], [], []
    for done, listed in enumerate(stored):
        yield Progress("Opening the results", done, len(stored))
        try:
            if listed.id in fresh:
                results.append(_reported(project, listed, fresh[listed.id]))
            else:
                result = listed.analysis.open(project, listed.id)
                stale = yield from listed.analysis.why_stale(project, listed.id, options)
                results.append(_reported(project, listed, result, stale))
        except DamagedError as error:
            damaged.append(listed._replace(problem=str(error)))
    for analysis, result in made:
        if not result.id:  # The project cannot be written.
            results.append(_reported(project, Listed(analysis, "", analysis.title, result.stamp), result))
    cohort, read = None, any(result.topic.of_readers for result in results)
    with suppress(InputError):  # It has no lesion.
        cohort = project_cohort(project)
    return Contents(
        name=project.path.resolve().stem,
        study=project.study,
        truth={name: project.truth_of(name) for name in project.study.lesions},
        cohort=cohort,
        protocol=read_protocol(project),
        imported_readings=read and bool(project_ratings(project, imported_only=True)),
        saved_here=(yield from _saved_here(project, results)),
        digest=digest(snapshot(project, Input)),
        results=sorted(results, key=_place),
        damaged=damaged,
        missing=missing,
    )


def _saved_here(project: Project, results: Sequence[Reported]) -> Job[set[str]]:
    """A model's file does not name its project, but the project's history names the model."""
    models = (result.outcome.document.get("model") for result in results)
    if not (saved := {model["id"] for model in models if isinstance(model, dict) and model.get("frozen")}):
        return set()
    history = yield from read_history(project)
    return saved & {line.subject for line in history.matching(what="model")}


def _place(result: Reported) -> int:
    kinds = [*resource("topics"), result.listed.analysis.kind]
    return kinds.index(result.listed.analysis.kind)


def _reported(project: Project, listed: Listed, result: Result[Any, Any], stale: str = "") -> Reported:
    origin = origin_of(project, result)
    outcome = brought_up_to_date(result.outcome, topic_of(listed))
    reported = Reported(
        listed=listed,
        outcome=outcome,
        settings=result.settings,
        stale=stale,
        origin=origin,
        intake=intake_of(project, listed, result, origin),
    )
    if listed.analysis is AGREEMENT and result.found and not (origin.of_table or stale):
        plate, tables = example_lesions(project, result.found.overall)
        return replace(reported, plate=plate, plate_tables=tables)
    return reported


def _run_the_usual(project: Project, options: Options, missing: list[str]) -> Job[Made]:
    wanted: list[tuple[Analysis[Any, Any], object]] = []
    if not REPEATABILITY.ids(project):
        if any(map(project.centre, project.study.views)):
            wanted.append((REPEATABILITY, RepeatabilitySettings()))
        else:
            missing.append("There is no repeatability study, as no lesion has been marked or outlined.")
    if not AGREEMENT.ids(project):
        if lexicons := list(_lexicons_read(project)):
            wanted += [(AGREEMENT, AgreementSettings(lexicon=lexicon)) for lexicon in lexicons]
        else:
            missing += damage_notes(project) or ["There is no observer study, as no lesion has been read."]
    made: Made = []
    if not PERFORMANCE.ids(project):
        try:
            made.append((PERFORMANCE, (yield from PERFORMANCE.run(project, PerformanceSettings(), options))))
        except DamagedError:
            raise
        except InputError:  # Many studies ask for no category, or have no pathology, and lack nothing.
            pass
    for analysis, settings in wanted:
        try:
            made.append((analysis, (yield from analysis.run(project, settings, options))))
        except DamagedError:
            raise
        except EXPECTED as error:
            missing.append(
                f"There is no {analysis.title.lower()} study, as it could not be run. {explain(error)}"
            )
    return made


def _lexicons_read(project: Project) -> Iterator[str | None]:
    """Name each lexicon that has readings as the settings do, with None for the study's own."""
    titles = [ratings.lexicon.title for ratings in compared_ratings(project)]
    if titles:
        yield None
    if len(titles) > 1:
        yield from (name for name in EDITIONS if load_lexicon(name).title in titles[1:])


def usual_choice(contents: Contents) -> list[Reported]:
    """Take every validation and comparison, what was compared, and the latest of each other analysis.

    One of the project's own lesions goes before a later one of a table, and each lexicon has its latest.
    """
    chosen = []
    for results in by_analysis(contents.results):
        if not results[0].topic.all_by_default:
            own = [result for result in results if not result.origin.of_table] or results
            results = list({result.outcome.document.get("lexicon"): result for result in own}.values())
        chosen += results
    chosen += resting_on(contents, chosen)
    return [result for result in contents.results if result in chosen]


def named_results(project: Project, wanted: Sequence[str] | None, run: str | None) -> list[str]:
    """Give the ids of the results that the user named, so that a slip is refused before any work is done."""
    if run and run not in REPEATABILITY.ids(project):
        raise InputError(f"{project.path}: there is no run '{run}'. `sonocadx runs` lists them.")
    ids = [find_result(project, name).id for name in wanted or ()]
    return [*ids, run] if run else ids


def choose(contents: Contents, ids: Sequence[str], with_the_usual: bool) -> list[Reported]:
    """Take these results and, if asked, the usual ones of the other analyses."""
    chosen = [result for result in contents.results if result.listed.id in ids]
    named = {result.listed.analysis for result in chosen}
    for listed in contents.damaged:
        later = any(
            result.listed.analysis is listed.analysis and result.listed.id > listed.id
            for result in contents.results
        )
        # An earlier result must not silently stand in for a damaged one.
        if listed.id in ids or (with_the_usual and listed.analysis not in named and not later):
            raise InputError(f"{listed.problem} Or choose the results that go in the report.")
    if with_the_usual:
        chosen += [result for result in usual_choice(contents) if result.listed.analysis not in named]
    return [result for result in contents.results if result in chosen]
