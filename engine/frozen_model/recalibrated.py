"""A recalibrated model ranks lesions as its base does, with a site's own probabilities and thresholds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.model import Model, Targets
from sonocadx.engine.frozen_model.opinion import Examination, LogRatios
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import Recalibration
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import View
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion.card import Accuracy
from sonocadx.imaging.scan import Scan


class RecalibratedModel(Model):
    def __init__(self, base: Model, recalibration: Recalibration) -> None:
        self._base, self.recalibration = base, recalibration
        self._fingerprints = frozenset(recalibration.fingerprints)
        self.facts = replace(
            base.facts,
            digest=recalibration.digest,
            simulated=base.facts.simulated or recalibration.simulated,
            prevalence=recalibration.malignant / recalibration.lesions,
            thresholds=recalibration.thresholds,
            targets=Targets(recalibration.target_sensitivity, recalibration.target_specificity),
        )

    @property
    def base(self) -> Model:
        return self._base

    def examine(self, scan: Scan, outline: Mask) -> Examination:
        return self._base.examine(scan, outline)

    def examine_project(
        self, project: Project, marks: Mapping[View, Mark], n_jobs: int | None = None
    ) -> Job[dict[View, Examination]]:
        return self._base.examine_project(project, marks, n_jobs)

    def leaves_out(self, view: View) -> bool:
        return self._base.leaves_out(view)

    def score(self, views: Sequence[Examination], fingerprints: Collection[str] = ()) -> LogRatios:
        scores = self._base.score(views, fingerprints)
        intercept, slope = self.recalibration.intercept, self.recalibration.slope
        return scores._replace(
            value=intercept + slope * scores.value,
            low=intercept + slope * scores.low,
            high=intercept + slope * scores.high,
            members=intercept + slope * scores.members,
            recalibrated_on=not self._fingerprints.isdisjoint(fingerprints),
        )

    def accuracy(self) -> Sequence[Accuracy]:
        """Give only the site's figures, since the base's were measured at another threshold."""
        site = self.recalibration
        return [
            Accuracy(
                data="the site's simulated study" if site.simulated else "the site's study",
                how="which also set the threshold",
                lesions=site.lesions,
                auc=site.auc,
                sensitivity=site.sensitivity,
                specificity=site.specificity,
            )
        ]
