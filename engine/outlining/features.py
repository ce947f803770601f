"""A project's lesions with the features of their views, in either feature set."""

from collections.abc import Mapping
from contextlib import closing

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.storage.feature_cache import Values, cache_key, read_cache, write_cache
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import Measured
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import View, exclusion
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.outlines import from_runs


def lesion_features(
    project: Project,
    marks: Mapping[View, Mark],
    feature_set: str,
    keep_flagged: bool,
    n_jobs: int | None = None,
) -> Job[list[Measured]]:
    """Measure every lesion, with the features of its marked views. An excluded one has none, and says why."""
    study = project.study
    if feature_set == "classic":
        values = {view: mark.features for view, mark in marks.items()}
    else:
        values = yield from _extended(project, marks, n_jobs)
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


def _extended(project: Project, marks: Mapping[View, Mark], n_jobs: int | None) -> Job[dict[View, Values]]:
    """Measure what is not in the cache. What is finished is kept, even on Cancel."""
    keys, stored = {view: cache_key(view, mark) for view, mark in marks.items()}, read_cache(project)
    known = {key: stored[key] for key in keys.values() if key in stored}
    missing = [view for view, key in keys.items() if key not in known]

    def measure(view: View) -> Values:
        scan = project.scan(view)
        return measure_set(scan, from_runs(marks[view].runs, scan.shape), "extended").values

    try:
        with closing(in_parallel(measure, missing, n_jobs)) as results:
            for done, (view, values) in enumerate(zip(missing, results, strict=True), 1):
                known[keys[view]] = values
                yield Progress("Measuring", done, len(missing))
    finally:
        if known and known.keys() != stored.keys() and not project.read_only:
            write_cache(project, known)
    return {view: known[key] for view, key in keys.items()}
