"""Collects what a report says of a project: its stored results, and the analysis of its readings."""

from collections.abc import Iterator

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.agreement.lesions import by_agreement
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.agreement.run import Settings as AgreementSettings
from sonocadx.engine.agreement.run import analyse
from sonocadx.engine.core.errors import EXPECTED, DamagedError, InputError, explain
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.observer.readings import damage_notes, project_ratings
from sonocadx.engine.project.stored_results import ANALYSES
from sonocadx.engine.render.outcome import Input
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.report.blocks import Picture
from sonocadx.engine.report.contents import Findings, Observed
from sonocadx.engine.report.provenance import digest
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.results.file import read_result
from sonocadx.engine.results.staleness import snapshot
from sonocadx.engine.storage.observer_files import read_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.runs import Settings


def gather(project: Project, run: str | None, n_jobs: int | None) -> Job[Findings]:
    """If no repeatability run is stored, the default one is made."""
    yield Progress("Gathering the results", 0, 0)
    missing: list[str] = []
    results, stale = None, ""
    if run := chosen_run(project, run):
        results = summarise(project.load_run(run))
        stale = yield from REPEATABILITY.why_stale(project, run, Options(n_jobs=n_jobs))
    else:
        results = yield from _default_run(project, n_jobs, missing)
    observed = yield from _observed(project, missing)
    further = []
    for analysis in ANALYSES:
        for id_ in analysis.ids(project)[:1] if analysis not in (REPEATABILITY, AGREEMENT) else ():
            further.append((read_result(project, id_), (yield from analysis.why_stale(project, id_))))
    return Findings(
        project.path.resolve().stem,
        project.study,
        {name: project.truth_of(name) for name in project.study.lesions},
        digest(snapshot(project, Input)),
        results,
        stale,
        observed,
        further,
        missing,
    )


def chosen_run(project: Project, wanted: str | None = None) -> str | None:
    """By default the latest of the project's own lesions or, with none, the latest of a features table."""
    stored = project.run_ids()
    if wanted and wanted not in stored:
        raise InputError(f"{project.path}: there is no run '{wanted}'. `sonocadx runs` lists them.")

    def is_own(id_: str) -> bool:
        heading = project.run_heading(id_)  # A damaged run is not passed over: loading it will say so.
        return heading is None or heading[0].source != "table"

    return wanted or next(filter(is_own, stored), stored[0] if stored else None)


def _default_run(project: Project, n_jobs: int | None, missing: list[str]) -> Job[Results | None]:
    if not any(map(project.centre, project.study.views)):
        missing.append("There is no repeatability study, as no lesion has been marked or outlined.")
        return None
    from sonocadx.engine.repeatability.run import study_repeatability

    try:
        return (yield from study_repeatability(Settings(), project, n_jobs=n_jobs))
    except DamagedError:
        raise
    except InputError as error:
        missing.append(f"There is no repeatability study, as it could not be run. {error}")
        return None


def _observed(project: Project, missing: list[str]) -> Job[list[Observed]]:
    """Of the readings as they are now, with the settings of the latest analysis."""
    found, sets, imported = [], project_ratings(project), project_ratings(project, imported_only=True)
    latest = AGREEMENT.latest(project)
    last = latest.settings if latest else AgreementSettings()
    if not sets:
        missing += damage_notes(project) or ["There is no observer study, as no lesion has been read."]
    for ratings in sets:
        about = f" ({ratings.lexicon.title})" * (len(sets) > 1)
        try:
            results = yield from analyse(tabulate(ratings), last.seed, last.threshold)
        except EXPECTED as error:
            missing.append(f"The readings{about} could not be analysed. {explain(error)}")
            continue
        examples = list(_examples(project, results))
        examples *= len({case for case, _ in examples}) == 2
        if not results.pairs:
            missing.append(f"Agreement between readings{about} takes two of them, and there is one.")
        elif not examples:
            missing.append(
                f"The figure of example lesions{about} takes two that were read twice and whose pixels have "
                "been checked for burned-in names."
            )
        if not results.diagnosed:
            missing.append(f"The naive Bayes classifier{about} takes two benign and two malignant lesions.")
        found.append(Observed(results, None if ratings in imported else read_protocol(project), examples))
    return found


def _examples(project: Project, results: Agreement) -> Iterator[tuple[int, Picture]]:
    names, study = results.answers.cases, project.study
    for highest in (True, False) if results.pairs else ():
        for case in by_agreement(results, highest).cases:
            view = study.views_of[names[case]][0]
            if results.lesions[case] >= 0 and not view.pixels_unchecked:
                scan, centre = project.scan(view), project.centre(view)
                box, spacing = next((p for p in scan.panes if centre and p.box.holds(centre)), scan.panes[0])
                pixels, pathology = scan.pixels[box.slices], results.answers.truth[case].pathology
                title = f"{'High' if highest else 'Low'} agreement: {names[case]}, {pathology}"
                size = pixels.shape[1] * spacing.width_mm, pixels.shape[0] * spacing.depth_mm
                yield case, Picture(title, pixels, *size, scan.calibrated)
                break
