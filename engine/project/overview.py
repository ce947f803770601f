"""The overview says where a study stands, step by step, and what to do next."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from sonocadx.engine.core.errors import DamagedError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.progress import read_board
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.results.file import analysis_ids, kind_of
from sonocadx.engine.results.listing import list_results
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.engine.study.records import Pathology

_PAGE_OF = {"repeatability": "analyse", "plan": "planner"}
"""These kinds of result have a page of another name."""


class Step(NamedTuple):
    state: str
    """It is empty until there is something to tell."""
    done: bool = False
    advice: str = ""
    """This says what is to be done here now, if anything."""


class Overview(NamedTuple):
    steps: dict[str, Step]
    """They go by page, in the order of the work."""

    @property
    def next(self) -> str:
        """This is the page to go to. Damage comes before all else."""
        pages = ["history"] if "history" in self.steps else self.steps
        return next(page for page in pages if self.steps[page].advice)


def overview(project: Project) -> Overview:
    steps = {}
    for page, describe in _STEPS.items():
        try:
            steps[page] = describe(project)
        except DamagedError as error:
            steps[page] = Step(str(error))
    if project.damaged:
        damaged = f"{count_of(len(project.damaged), 'file')} damaged."
        steps["history"] = Step(damaged, advice="See which files are damaged, and restore them.")
    return Overview(steps)


def with_staleness(found: Overview, project: Project) -> Job[Overview]:
    """Mark the stale results. This is slower than the rest, since it compares each with the project."""
    from sonocadx.engine.project.stored_results import ANALYSES, check_results

    stale = Step("The latest result is stale.", advice="Run again the analysis whose inputs have changed.")
    latest = [result for analysis in ANALYSES for result in list_results(project, analysis)[:1]]
    kinds = [
        result.listed.analysis.kind for result in (yield from check_results(project, latest)) if result.stale
    ]
    return Overview(found.steps | {_PAGE_OF.get(kind, kind): stale for kind in kinds})


def _intake(project: Project) -> Step:
    study = project.study
    if not study.views:
        return Step("No images yet.", advice="Import DICOM files or pictures, with a pathology table.")
    counts = Counter(project.truth_of(name).pathology for name in study.lesions)
    kinds = ", ".join(f"{counts[pathology]:,} {pathology}" for pathology in Pathology if counts[pathology])
    state = f"{count_of(len(study.lesions), 'lesion')} ({kinds}) in {count_of(len(study.views), 'view')}."
    if not (counts[Pathology.BENIGN] and counts[Pathology.MALIGNANT]):
        return Step(state, advice="Import a pathology table: the analyses need benign and malignant lesions.")
    return Step(state, True)


def _cases(project: Project) -> Step:
    excluded = len(project.study.excluded)
    return Step(f"{count_of(excluded, 'lesion')} excluded." if excluded else "")


def _names(project: Project) -> Step:
    views = project.study.views
    if unchecked := sum(view.pixels_unchecked for view in views):
        return Step(f"Look {count_of(unchecked, 'view')} over for burned-in names before sharing any.")
    return Step("", bool(views))


def _annotate(project: Project) -> Step:
    views = [
        view
        for view in project.study.views
        if project.truth_of(view.lesion).pathology is not Pathology.NORMAL
        and view.lesion not in project.study.excluded
    ]
    counts = Counter(map(project.status, views))
    state = ", ".join(f"{counts[status]:,} {status.lower()}" for status in reversed(Status) if counts[status])
    state = f"Views: {state}." if state else "Nothing to mark yet."
    if unmarked := counts[Status.UNMARKED]:
        return Step(state, advice=f"Click the lesion's centre in {count_of(unmarked, 'unmarked view')}.")
    if doubtful := counts[Status.REVIEW]:
        return Step(state, advice=f"Review {count_of(doubtful, 'doubtful outline')}: accept or correct each.")
    return Step(state, bool(views) and not counts[Status.PENDING])


def _repeatability(project: Project) -> Step:
    ids = project.run_ids()
    if not ids:
        return Step("", advice="Run Repeatability, to see whether the computer says the same twice.")
    heading = project.run_heading(ids[0])
    return Step(
        count_of(len(ids), "run") + (f"; the latest by {heading[0].stamp}." if heading else "."), True
    )


def _observers(project: Project) -> Step:
    if (board := read_board(project)) is None:
        return Step("")
    waiting = [standing for standing in board.standings if standing.session]
    if not waiting:
        return Step(f"{count_of(len(board.standings), 'reader')}, all done.", True)
    state = f"{len(board.standings) - len(waiting)} of {count_of(len(board.standings), 'reader')} done."
    due = next((standing for standing in waiting if not standing.resume), None)
    return Step(state, advice=f"{due.due}, for the reader “{due.reader}”." if due else "")


def _agreement(project: Project) -> Step:
    readings = {
        (rating.reader, rating.session) for group in project_ratings(project) for rating in group.ratings
    }
    if not readings:
        return Step("")
    stored = _further("agreement")(project)
    return stored._replace(state=f"{count_of(len(readings), 'reading')}. {stored.state}".strip())


def _further(kind: str) -> Callable[[Project], Step]:
    def describe(project: Project) -> Step:
        count = sum(kind_of(id_) == kind for id_ in analysis_ids(project))
        return Step(f"{count_of(count, 'result')} stored." if count else "", bool(count))

    return describe


_STEPS: dict[str, Callable[[Project], Step]] = {
    "intake": _intake,
    "cases": _cases,
    "names": _names,
    "annotate": _annotate,
    "analyse": _repeatability,
    "observers": _observers,
    "agreement": _agreement,
    "planner": _further("plan"),
    "variability": _further("variability"),
    "validation": _further("validation"),
    "aided": _further("aided"),
    "performance": _further("performance"),
    "comparison": _further("comparison"),
    "sites": _further("sites"),
    "report": lambda _: Step("", advice="Write the report."),
}
