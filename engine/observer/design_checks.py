"""This says what a design must be, and what it still lacks."""

from collections.abc import Iterable

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import comparable
from sonocadx.engine.core.wording import some
from sonocadx.engine.observer.amendments import named
from sonocadx.engine.observer.readings import case_of, lesion_names
from sonocadx.engine.observer.schedule import session_cases
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Case, Clinical, Design, Extra, Shown
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import MAX_SEED
from sonocadx.engine.study.sessions import AIDED

MAX_READERS = 100
MAX_SESSIONS = 20
MAX_GAP_DAYS = 3650
MAX_NAME = 60
MAX_BRIEFING = 10_000


def check_design(design: Design) -> None:
    if problem := _readers_problem(design) or _schedule_problem(design) or _shown_problem(design):
        raise InputError(problem)


def _readers_problem(design: Design) -> str:
    readers = design.readers
    if not 1 <= len(readers) <= MAX_READERS:
        return f"Name from 1 to {MAX_READERS} readers."
    if len(set(map(comparable, readers))) < len(readers):
        return "Two readers have the same name."
    if any(len(name) > MAX_NAME for name in readers):
        return f"A reader's name may have at most {MAX_NAME} characters."
    if strangers := [name for name in design.aided_only if name not in readers]:
        return f"{some(strangers)} is to read only with the computer, but is not among the readers."
    return ""


def _schedule_problem(design: Design) -> str:
    counts = design.sessions, design.aided_sessions
    if not design.cases:
        return "Choose at least one lesion that is not a teaching case, and is not excluded."
    if min(counts) < 0 or not 1 <= sum(counts) <= MAX_SESSIONS:
        return f"There must be from 1 to {MAX_SESSIONS} sessions, aided ones included."
    if design.aided_sessions and not design.aid:
        return "An aided session shows the outputs of a model. Choose the built-in one, or a saved model."
    if design.aided_sessions and not session_cases(design, AIDED):
        return "The model has an output for none of the lesions. Mark them first."
    if not 0 <= design.gap_days <= MAX_GAP_DAYS:
        return f"The gap must be from 0 to {MAX_GAP_DAYS} days."
    if not 0 <= design.seed <= MAX_SEED:
        return f"The seed must be from 0 to {MAX_SEED}."
    return ""


def _shown_problem(design: Design) -> str:
    findings = design.shown_findings.values()
    if len(design.briefing) > MAX_BRIEFING or "\0" in design.briefing:
        return f"The briefing must be plain text of at most {MAX_BRIEFING:,} characters."
    if Shown.INDICATION in design.shows and not any(told.indication for told in design.clinical.values()):
        return "No lesion has a variable named indication to show. Keep that column at import."
    if Shown.CATEGORY in design.shows and not any(found.category for found in findings):
        return "The stored outputs have no category to show. Choose the model again."
    if Shown.OUTLINE in design.shows and not any(found.outlines for found in findings):
        return "The stored outputs have no outline to show. Choose the model again."
    if Shown.DESCRIPTORS in design.shows and not any(found.terms for found in findings):
        return "This model gives no descriptors to show. The built-in one does."
    return ""


def advice(project: Project, design: Design, wanted: Iterable[str]) -> list[str]:
    """`wanted` names the lesions that the researcher chose."""
    names, views = lesion_names(project), project.study.view_by_id
    everything = (*design.cases, *design.teaching)
    unchecked = {view.id for view in views.values() if view.pixels_unchecked}
    lists: dict[str, Iterable[Case]] = {}
    if Extra.CLICK not in design.extras:
        lists["Lesions with no centre yet, so with no marker for the reader"] = (
            case for case in everything if design.markers.keys().isdisjoint(case)
        )
        lists["Lesions whose centre has moved, but whose marker stays until an amendment moves it"] = (
            moved_centres(project, design)
        )
    lists["Lesions with pixels not checked for burned-in text, which readers would see"] = (
        case for case in everything if not unchecked.isdisjoint(case)
    )
    lists["Lesions that are excluded, and so stay out of the analysis"] = (
        case_of(project, name) for name in wanted if name in project.study.excluded
    )
    if design.aid:
        lists["Lesions with no output from the computer, which aided sessions leave out"] = (
            case for case in design.cases if case not in design.aid.outputs
        )
    if Extra.SIZE in design.extras:
        unscaled = {view.id for view in views.values() if not view.has_scale}
        lists["Lesions with a picture that has no scale, so that its calipers give no size"] = (
            case for case in design.cases if not unscaled.isdisjoint(case)
        )
    if Shown.AGE in design.shows:
        lists["Lesions with no age to show"] = (
            case for case in design.cases if design.clinical.get(case, Clinical()).age is None
        )
    lists["Teaching cases with no known descriptors"] = (
        case for case, known in design.teaching.items() if not known
    )
    lists["Teaching cases with no known pathology"] = (
        case for case in design.teaching if project.truth_of(names[case[0]]).pathology is Pathology.UNKNOWN
    )
    found = {title: named(project, cases) for title, cases in lists.items()}
    notes = [f"{title}: {some(lesions)}." for title, lesions in found.items() if lesions]
    if indications := sorted({told.indication for told in design.clinical.values()} - {""}):
        notes.append(
            f"Readers see these indications, which must not tell the pathology: {some(indications, 12)}."
        )
    return notes


def moved_centres(project: Project, design: Design) -> list[Case]:
    """Return the cases with a marker that is no longer where the view's centre is."""
    views = project.study.view_by_id
    moved = {
        view
        for view, marker in design.markers.items()
        if view in views and project.centre(views[view]) != marker
    }
    return [case for case in (*design.cases, *design.teaching) if not moved.isdisjoint(case)]
