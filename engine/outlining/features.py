"""A project's outlined views are measured here, in any feature set."""

from collections.abc import Collection, Mapping
from contextlib import closing

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.storage.feature_cache import Values, cache_key, read_cache, write_cache
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import IN_SAMPLE, Measured
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import View, exclusion
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.opinion.training_images import find_training_image
from sonocadx.imaging.outlines import from_runs


def in_sample_notes(
    project: Project, views: Collection[View], feature_set: str, n_jobs: int | None = None
) -> Job[list[str]]:
    """Warn if the networks that give the deep features were trained on some of these views."""
    if feature_set != "deep":
        return []
    lesions = set()
    with closing(in_parallel(lambda view: find_training_image(project.scan(view)), views, n_jobs)) as results:
        for done, (view, training_image) in enumerate(zip(views, results, strict=True), 1):
            if training_image:
                lesions.add(view.lesion)
            yield Progress("Looking for training images", done, len(views))
    if not lesions:
        return []
    return [
        f"{IN_SAMPLE}: the networks that give the deep features were trained on {len(lesions):,} of these "
        "lesions and their pathology, so the results are too good."
    ]


def lesion_features(
    project: Project,
    marks: Mapping[View, Mark],
    feature_set: str,
    keep_flagged: bool,
    n_jobs: int | None = None,
) -> Job[list[Measured]]:
    """Measure every lesion, with the features of its marked views. An excluded one has none, and says why."""
    study = project.study
    values = yield from view_features(project, marks, feature_set, n_jobs)
    lesions = []
    for name, views in study.views_of.items():
        patient, pathology = study.lesions[name].patient, project.truth_of(name).pathology
        if reason := study.excluded.get(name):
            lesions.append(Measured(name, patient, pathology, [], left_out=exclusion(reason)))
            continue
        marked = [view for view in views if view in values]
        kept = [view for view in marked if keep_flagged or not view.flagged]
        lesions.append(
            Measured(name, patient, pathology, [values[view] for view in kept], len(marked) - len(kept))
        )
    return lesions


def view_features(
    project: Project, marks: Mapping[View, Mark], feature_set: str, n_jobs: int | None = None
) -> Job[dict[View, Values]]:
    """Measure what is not in the cache. What is finished is kept, even on Cancel."""
    if feature_set == "classic":
        return {view: mark.features for view, mark in marks.items()}
    keys = {view: cache_key(view, mark, feature_set) for view, mark in marks.items()}
    stored = read_cache(project, feature_set)
    current = {
        cache_key(view, mark, feature_set)
        for view in project.study.views
        if view not in marks and not project.mark_is_damaged(view) and (mark := project.mark(view))
    }
    known = {key: stored[key] for key in (*keys.values(), *sorted(current)) if key in stored}
    missing = [view for view, key in keys.items() if key not in known]

    def measure(view: View) -> Values:
        scan = project.scan(view)
        return measure_set(scan, from_runs(marks[view].runs, scan.shape), feature_set).values

    try:
        with closing(in_parallel(measure, missing, n_jobs)) as results:
            for done, (view, values) in enumerate(zip(missing, results, strict=True), 1):
                known[keys[view]] = values
                yield Progress("Measuring", done, len(missing))
    finally:
        if known and known.keys() != stored.keys() and not project.read_only:
            write_cache(project, feature_set, known)
    return {view: known[key] for view, key in keys.items()}
