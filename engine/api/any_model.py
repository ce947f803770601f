"""The repeatability study is offered here for a project, and for any estimator on any table."""

from collections.abc import Iterable, Sequence
from typing import Any

from sonocadx.engine.api.base import StudyBase, names
from sonocadx.engine.api.result import Result
from sonocadx.engine.repeatability import run_estimator
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.study.runs import DEFAULT_CLASSIFIERS, Protocol, Settings


class RepeatabilityMethods(StudyBase):
    def repeatability(
        self,
        classifiers: Sequence[str] = DEFAULT_CLASSIFIERS,
        protocols: Iterable[tuple[int, int]] = (),
        *,
        seed: int = 0,
        feature_set: str = "classic",
        inputs: Sequence[str] = ("image",),
        select: int | None = None,
        by_patient: bool = False,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Result:
        """Run `sonocadx repeatability`. A protocol is (n, iterations); the default is the paper's four."""
        settings = Settings(
            classifiers=names(classifiers),
            protocols=tuple(Protocol.parse(f"{n}:{iterations}") for n, iterations in protocols),
            seed=seed,
            by_patient=by_patient,
            feature_set=feature_set,
            inputs=names(inputs),
            select=select,
        )
        return self._analyse(REPEATABILITY, settings, n_jobs, scheduler)


def repeatability(estimator: Any, features: Any, labels: Any, cases: Any = None, **options: Any) -> Result:
    found = run_estimator.repeatability(estimator, features, labels, cases, **options)
    return Result(REPEATABILITY, REPEATABILITY.result(found, stored=False))


repeatability.__doc__ = run_estimator.repeatability.__doc__
