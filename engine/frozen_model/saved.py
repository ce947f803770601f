"""A saved model scores a lesion from its features, with the members that were not trained on it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.comparability import require_image_features
from sonocadx.engine.frozen_model.model import Facts, MixedViewsError, Model, Targets
from sonocadx.engine.frozen_model.opinion import Examination, LogRatios, Neighbour, Outside
from sonocadx.engine.outlining.features import view_features
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.marks import Mark, Method
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion.card import Accuracy
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.scan import Scan

NEIGHBOURS = 4
# The network's output is computed in single precision, and means nothing nearer to 0 or 1 than this.
_SURE = 1e-9


def lesion_log_ratios(
    classifier: str, weights: Floats, values: Floats, starts: Sequence[int], training: FeatureTable
) -> Floats:
    """Give members × lesions, where lesion i has the rows of `values` from starts[i] up to starts[i + 1]."""
    from sonocadx.engine.repeatability.bootstrap import SCORE_VIEWS  # The built-in model needs no numba.

    outputs = np.add.reduceat(SCORE_VIEWS[classifier](weights, values), starts[:-1], axis=1) / np.diff(starts)
    if classifier == "lda":
        return np.asarray(outputs)
    # The network was fitted on views, so its prior is their malignant share.
    prior = np.average(training.malignant, weights=np.diff(training.starts))
    return np.asarray(logit(outputs.clip(_SURE, 1 - _SURE)) - logit(prior))


class SavedModel(Model):
    def __init__(self, frozen: FrozenModel) -> None:
        self.frozen = frozen
        table, recipe = frozen.table, frozen.recipe
        self.facts = Facts(
            digest=frozen.digest,
            members=len(frozen.weights),
            lesions=len(table.cases),
            malignant=int(table.malignant.sum()),
            simulated=frozen.simulated,
            prevalence=frozen.prevalence,
            thresholds=frozen.thresholds,
            targets=Targets(recipe.sensitivity, recipe.specificity),
            method=Method(frozen.provenance.method),
            credits=frozen.provenance.credits,
        )
        self._origin, self._unit = table.values.mean(axis=0), table.values.std(axis=0)
        views = (table.values - self._origin) / self._unit
        self._case_of = np.repeat(np.arange(len(table.cases)), np.diff(table.starts))
        self._lesions = np.add.reduceat(views, table.starts[:-1]) / np.diff(table.starts)[:, None]
        self._views = KDTree(views)
        # Wide enough for a spreadsheet's rounding, yet so small that no other lesion falls in it by chance.
        self._reach = min(1e-12 ** (1 / len(table.names)), 1e-3)
        # Features of a few levels, which lesions share, tell no lesion from another.
        self._telling = len(np.unique(views, axis=0)) > 0.9 * len(table.cases)
        self._range = table.values.min(axis=0), table.values.max(axis=0)

    def examine(self, scan: Scan, outline: Mask) -> Examination:
        require_image_features(self.frozen)
        values, flags = measure_set(scan, outline, self.frozen.recipe.feature_set)
        return Examination(values, judge_view(scan, outline), flags)

    def examine_project(
        self, project: Project, marks: Mapping[View, Mark], n_jobs: int | None = None
    ) -> Job[dict[View, Examination]]:
        """Take the features that the project keeps, which spares reading its images."""
        require_image_features(self.frozen)
        features = yield from view_features(project, marks, self.frozen.recipe.feature_set, n_jobs)
        return {view: Examination(values) for view, values in features.items()}

    def leaves_out(self, view: View) -> bool:
        return view.flagged and not self.frozen.recipe.keep_flagged

    def score(self, views: Sequence[Examination], fingerprints: Collection[str] = ()) -> LogRatios:
        frozen, values = self.frozen, np.array([view.features for view in views], np.float64)
        standard = (values - self._origin) / self._unit
        seen = self._recognise(standard, fingerprints)
        unseen = ~frozen.drawn[:, seen].any(axis=1)
        if unseen.sum() < 2:
            raise MixedViewsError(
                f"These views are of {len(seen)} lesions of the training set, and nearly every member of the "
                "model saw one of them. Give the views of one lesion."
            )
        members = lesion_log_ratios(
            frozen.recipe.classifier, frozen.weights[unseen], values, [0, len(values)], frozen.table
        )[:, 0]
        # On the log-odds scale, so that the median's side of a threshold does not depend on the prevalence.
        median, low, high = np.percentile(members, [50, 2.5, 97.5]).tolist()
        return LogRatios(
            value=median,
            low=low,
            high=high,
            members=members,
            unseen=np.flatnonzero(unseen),
            seen=[frozen.table.cases[place] for place in seen],
            neighbours=self._neighbours(standard.mean(axis=0), seen),
            outside=self._outside(values, seen),
        )

    def accuracy(self) -> Sequence[Accuracy]:
        return [self._out_of_bag]

    @cached_property
    def _out_of_bag(self) -> Accuracy:
        frozen, table = self.frozen, self.frozen.table
        members = lesion_log_ratios(
            frozen.recipe.classifier, frozen.weights, table.values, table.starts.tolist(), table
        )
        held_out = ~frozen.drawn.all(axis=0)
        scores = np.nanmedian(np.where(frozen.drawn, np.nan, members)[:, held_out], axis=0)
        malignant, positive = table.malignant[held_out], scores >= frozen.thresholds.at_sensitivity
        return Accuracy(
            data="its own simulated study" if frozen.simulated else "its own study",
            how="in-sample, so too good"
            if frozen.provenance.in_sample
            else "each lesion held out of training",
            lesions=len(scores),
            auc=auc_measure(scores, malignant).value,
            sensitivity=float(positive[malignant].mean()),
            specificity=float((~positive[~malignant]).mean()),
        )

    def _recognise(self, standard: Floats, fingerprints: Collection[str]) -> list[int]:
        seen = {self.frozen.pixels[name] for name in fingerprints if name in self.frozen.pixels}
        if self._telling:
            for close in self._views.query_ball_point(standard, self._reach, p=np.inf):
                seen |= set(self._case_of[close].tolist())
        return sorted(seen)

    def _neighbours(self, lesion: Floats, seen: list[int]) -> list[Neighbour]:
        table, usage = self.frozen.table, self.frozen.usage
        distances = np.sqrt((self._lesions - lesion) ** 2 @ usage / usage.sum())
        nearest = np.argsort(distances, kind="stable")[: NEIGHBOURS + len(seen)].tolist()
        others = [place for place in nearest if place not in seen][:NEIGHBOURS]
        return [Neighbour(at, table.cases[at], table.label(at), float(distances[at])) for at in others]

    def _outside(self, views: Floats, seen: list[int]) -> list[Outside]:
        """Hold a training lesion against the others, since they are all that its members saw."""
        table, (low, high) = self.frozen.table, self._range
        if seen:
            others = table.values[~np.isin(self._case_of, seen)]
            low, high = others.min(axis=0, initial=np.inf), others.max(axis=0, initial=-np.inf)
        beyond = np.maximum(low - views, views - high)
        return [
            Outside(name, float(views[beyond[:, at].argmax(), at]), float(low[at]), float(high[at]))
            for at, name in enumerate(table.names)
            if self.frozen.usage[at] and beyond[:, at].max() > 0
        ]
