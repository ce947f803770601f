"""One interface serves the built-in model, a saved one, and either after recalibration."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.frozen_model.opinion import Examination, LogRatios, Opinion
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Thresholds, check_prevalence
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import View
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion.card import Accuracy
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import Scan


class MixedViewsError(InputError):
    """These views are of several training lesions, so too few members have seen none of them."""


class Targets(NamedTuple):
    """A model's two thresholds were set to give these."""

    sensitivity: float
    specificity: float


@dataclass(frozen=True, kw_only=True)
class Facts:
    """Every model states these about itself."""

    digest: str
    members: int
    lesions: int
    malignant: int
    """These two count the training lesions."""
    simulated: bool
    prevalence: float
    """Probabilities hold at this one, unless the user states another."""
    thresholds: Thresholds
    targets: Targets
    method: Method
    """This method outlines a new image."""
    credits: Sequence[str]


class Model(ABC):
    """A model examines each outlined view of a lesion, and then scores them together."""

    facts: Facts

    @abstractmethod
    def examine(self, scan: Scan, outline: Mask) -> Examination:
        """Raise ImageError for an outline that is empty or does not fit."""

    @abstractmethod
    def score(self, views: Sequence[Examination], fingerprints: Collection[str] = ()) -> LogRatios:
        """Score one lesion. The fingerprints of its images tell whether the model has met it before."""

    @abstractmethod
    def accuracy(self) -> Sequence[Accuracy]:
        """Give what was measured of the model, on lesions that were held out of its training."""

    @abstractmethod
    def leaves_out(self, view: View) -> bool:
        """Tell whether a view's colour flow or calipers bar it, unless the user keeps flagged views."""

    @property
    def base(self) -> "Model":
        """This is the model as it was trained, before any recalibration."""
        return self

    def opinion(
        self,
        views: Sequence[Examination],
        fingerprints: Collection[str] = (),
        prevalence: float | None = None,
    ) -> Opinion:
        check_prevalence(prevalence)
        return Opinion(
            self.score(views, fingerprints),
            prevalence or self.facts.prevalence,
            self.facts.thresholds.at_sensitivity,
        )

    def examine_project(
        self, project: Project, marks: Mapping[View, Mark], n_jobs: int | None = None
    ) -> Job[dict[View, Examination]]:
        def examine(view: View) -> Examination:
            scan = project.scan(view)
            return self.examine(scan, from_runs(marks[view].runs, scan.shape))

        examined = {}
        with closing(in_parallel(examine, marks, n_jobs)) as results:
            for view, examination in zip(marks, results, strict=True):
                examined[view] = examination
                yield Progress("Examining the views", len(examined), len(marks))
        return examined
