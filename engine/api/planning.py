"""These methods plan a study's size, and find where its variability comes from."""

from collections.abc import Sequence
from typing import Any

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names, workers
from sonocadx.engine.api.result import Result
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.sample_size import settings as plans
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.study.runs import DEFAULT_CLASSIFIERS
from sonocadx.engine.variability import settings as variability
from sonocadx.engine.variability.analysis import VARIABILITY


class PlanningMethods(StudyBase):
    def plan(
        self,
        classifiers: Sequence[str] = DEFAULT_CLASSIFIERS,
        *,
        n_jobs: int | None = None,
        scheduler: str | None = None,
        **settings: Any,
    ) -> Result:
        """Run `sonocadx plan`, which says how many lesions a study, and its validation, would need.

        The settings mean what the command's flags do: `sizes` or `prevalences`, `measure`, `target`,
        `iterations`, `subsets`, `validation_width`, `validation_prevalence`, `seed`, `sensitivity`,
        `by_patient`, `keep_flagged`, `feature_set`, `inputs`, `select` and `where`.
        """
        return self._analyse(SAMPLE_SIZE, _plan_settings(classifiers, settings), n_jobs, scheduler)

    def variability(self, *, n_jobs: int | None = None, **settings: Any) -> Result:
        """Run `sonocadx variability`, which splits a score's variance by its source.

        The settings mean what the command's flags do: `jitter_mm`, `clicks`, `training_sets`, `starts`,
        `classifier`, `seed`, `feature_set`, `select`, `by_patient`, `keep_flagged`, `where` and `by`.
        """
        return self._analyse(VARIABILITY, variability.Settings(**settings), n_jobs)


def plan(
    features: FilePath,
    classifiers: Sequence[str] = DEFAULT_CLASSIFIERS,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Run `sonocadx plan` on a table of features, with the settings of `Study.plan`."""
    options = Options(n_jobs=workers(n_jobs), scheduler=scheduler)
    job = SAMPLE_SIZE.run(full_path(features), _plan_settings(classifiers, settings), options)
    return Result(SAMPLE_SIZE, finish(job))


def _plan_settings(classifiers: Sequence[str], settings: dict[str, Any]) -> plans.Settings:
    lists = {name: tuple(settings[name]) for name in ("sizes", "prevalences") if name in settings}
    usual = {"sweep": "prevalence" if lists.get("prevalences") else "n", "classifiers": names(classifiers)}
    fields: dict[str, Any] = usual | settings | lists | {"inputs": names(settings.get("inputs", "image"))}
    return plans.Settings(**fields)
