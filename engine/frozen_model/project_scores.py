"""A model scores the lesions of a project from the project's own outlines."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.frozen_model.comparability import method_notes, view_fingerprints
from sonocadx.engine.frozen_model.lesion import ExaminedView, score_lesion
from sonocadx.engine.frozen_model.model import MixedViewsError, Model
from sonocadx.engine.frozen_model.near_copies import NearCopy, find_near_copies, near_copy_notes
from sonocadx.engine.frozen_model.opinion import Examination, ScoredLesion
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.outlining.features import in_sample_notes
from sonocadx.engine.outlining.outline import current_marks, kept_view_notes, outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import ONLY_FLAGGED
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import View, exclusion


class ScoredProject(NamedTuple):
    lesions: list[ScoredLesion]
    """Those that the model cannot judge are here too."""
    left_out: dict[str, str]
    """This gives the reason for each lesion that had nothing to examine."""
    marks: dict[View, Mark]
    """These are the outlines that went into an opinion."""
    fingerprints: dict[str, list[str]]
    """These are, by lesion, those of its images and of the training images that they nearly copy."""
    near_copies: list[NearCopy]
    notes: list[str]


def score_project(
    model: Model,
    project: Project,
    prevalence: float | None = None,
    n_jobs: int | None = None,
    lesions: Collection[str] | None = None,
    keep_flagged: bool = False,
) -> Job[ScoredProject]:
    """Score these lesions or, by default, all that are not excluded, whatever their pathology."""
    study = project.study
    left_out: dict[str, str] = {}
    if lesions is None:
        left_out = {name: exclusion(reason) for name, reason in study.excluded.items()}
        lesions = [name for name in study.lesions if name not in left_out]
    marks = current_marks(project, (yield from outline_pending(project, n_jobs)))
    views = [view for name in lesions for view in study.views_of[name]]
    marked = [view for view in views if view in marks]
    usable = {view: marks[view] for view in marked if keep_flagged or not model.leaves_out(view)}
    examined = yield from model.examine_project(project, usable, n_jobs)

    copies = yield from find_near_copies(model, project, views, n_jobs)
    fingerprints = {name: view_fingerprints(project, study.views_of[name]) for name in lesions}
    for copy in copies:
        fingerprints[copy.lesion].append(copy.fingerprint)

    scored = []
    for done, name in enumerate(lesions, 1):
        own = study.views_of[name]
        if examined_views := _examined_views(own, usable, examined):
            try:
                scored.append(score_lesion(model, name, examined_views, fingerprints[name], prevalence))
            except MixedViewsError:
                left_out[name] = "its views are of different training lesions"
        elif any(view in marks for view in own):
            left_out[name] = ONLY_FLAGGED
        else:
            left_out[name] = "no marked view"
        yield Progress("Scoring", done, len(lesions))

    used = {
        view: mark for view, mark in usable.items() if not (examined[view].refusal or view.lesion in left_out)
    }
    notes = count_notes(
        {
            "Views with colour flow or calipers, left out": len(marked) - len(usable),
            "Views with colour flow or calipers, kept": sum(view.flagged for view in used),
            "Views without a mark, left out": len(views) - len(marked),
            "Views that the model cannot judge, left out": len(usable) - len(used),
        }
    )
    if isinstance(model.base, SavedModel):
        frozen = model.base.frozen
        notes += method_notes(frozen, used.values())
        notes += yield from in_sample_notes(project, used, frozen.recipe.feature_set, n_jobs)
    notes = [*near_copy_notes(copies), *notes, *kept_view_notes(project, used)]
    return ScoredProject(scored, left_out, used, fingerprints, copies, notes)


def _examined_views(
    views: list[View], marks: Mapping[View, Mark], examined: Mapping[View, Examination]
) -> list[ExaminedView]:
    return [
        ExaminedView(
            number,
            examined[view],
            marks[view].size if view.has_scale else None,
            view.simulated,
        )
        for number, view in enumerate(views, 1)
        if view in marks
    ]
