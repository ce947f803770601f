"""This copies into a design what readers see beside the pixels, so that no later edit changes it unseen."""

from collections.abc import Mapping
from dataclasses import replace

from sonocadx.engine.observer.readings import lesion_names
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import NOTHING, Clinical, Design, Shown
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.io.identity import OLDEST_KEPT

MAX_INDICATION = 200


def with_markers(project: Project, design: Design, kept: Mapping[int, Point] = NOTHING) -> Design:
    """Give each view the centre that it has now, unless its marker is to be kept."""
    shown = {view for case in (*design.cases, *design.teaching) for view in case}
    centres = {
        view.id: kept.get(view.id) or project.centre(view) for view in project.study.views if view.id in shown
    }
    return replace(design, markers={view: centre for view, centre in centres.items() if centre})


def with_clinical(project: Project, design: Design) -> Design:
    """Take the age, and the variable named indication, only if the design shows them."""
    names, clinical = lesion_names(project), {}
    for case in (*design.cases, *design.teaching) if design.shows else ():
        if lesion := names.get(case[0]):
            age = project.truth_of(lesion).age if Shown.AGE in design.shows else None
            indication = _indication(project, lesion) if Shown.INDICATION in design.shows else ""
            if age is not None or indication:
                clinical[case] = Clinical(None if age is None else min(int(age), OLDEST_KEPT), indication)
    return replace(design, clinical=clinical)


def _indication(project: Project, lesion: str) -> str:
    variables = project.study.lesions[lesion].variables
    text = next((text for name, text in variables.items() if name.casefold() == Shown.INDICATION), "")
    return " ".join(text.split())[:MAX_INDICATION]
