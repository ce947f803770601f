"""What a frozen model says of a lesion, and how far to trust it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.frozen_model.comparability import method_notes, require_image_features, view_fingerprints
from sonocadx.engine.frozen_model.ensemble import SCORE_VIEWS
from sonocadx.engine.outlining.features import lesion_features
from sonocadx.engine.outlining.outline import current_marks, marking_notes, outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import FrozenModel, check_prevalence

NEIGHBOURS = 4
# The network's output is computed in single precision, and means nothing nearer to 0 or 1 than this.
_SURE = 1e-9


class Neighbour(NamedTuple):
    place: int
    """Among the training lesions."""
    name: str
    label: str
    distance: float
    """Root mean square, in standard deviations of the features."""


class Outside(NamedTuple):
    feature: str
    value: float
    low: float
    high: float
    """The range of the training views."""


class Opinion(NamedTuple):
    probability: float
    """The members' median, at `prevalence`."""
    low: float
    high: float
    """The central 95 % of the members."""
    prevalence: float
    log_ratio: float
    """The median log-likelihood ratio."""
    threshold: float
    """The probability that gave the target sensitivity."""
    above: float
    """The share of the members at or above it."""
    members: Floats
    """The probability from each member that was not trained on the lesion."""
    views: int
    seen: Sequence[str]
    """The training lesions that it was recognised as."""
    neighbours: Sequence[Neighbour]
    outside: Sequence[Outside]


def log_ratios(classifier: str, outputs: Floats, training: FeatureTable) -> Floats:
    """Log-likelihood ratios. The network was fitted on views, so its prior is their malignant share."""
    if classifier == "lda":
        return outputs
    prior = np.average(training.malignant, weights=np.diff(training.starts))
    return np.asarray(logit(outputs.clip(_SURE, 1 - _SURE)) - logit(prior))


def at_prevalence(log_ratio: float, prevalence: float) -> float:
    return float(expit(log_ratio + logit(prevalence)))


class Scorer:
    def __init__(self, model: FrozenModel, prevalence: float | None = None) -> None:
        check_prevalence(prevalence)
        self.model, self.prevalence = model, prevalence or model.prevalence
        table = model.table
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

    def opinion(self, views: Floats, fingerprints: Collection[str] = ()) -> Opinion:
        """Of one lesion, from views × features and the fingerprints of its images."""
        model, table = self.model, self.model.table
        standard = (views - self._origin) / self._unit
        seen = self._recognise(standard, fingerprints)
        unseen = ~model.drawn[:, seen].any(axis=1)
        if unseen.sum() < 2:
            raise InputError(
                f"These views are of {len(seen)} lesions of the training set, and nearly every member of the "
                "model saw one of them. Give the views of one lesion."
            )
        outputs = SCORE_VIEWS[model.recipe.classifier](model.weights[unseen], views).mean(axis=1)
        scores = log_ratios(model.recipe.classifier, outputs, table)
        # On the log-odds scale, so that the median's side of a threshold does not depend on the prevalence.
        median, low, high = np.percentile(scores, [50, 2.5, 97.5]).tolist()
        threshold = model.thresholds.at_sensitivity
        return Opinion(
            at_prevalence(median, self.prevalence),
            at_prevalence(low, self.prevalence),
            at_prevalence(high, self.prevalence),
            self.prevalence,
            median,
            at_prevalence(threshold, self.prevalence),
            float(np.mean(scores >= threshold)),
            expit(scores + logit(self.prevalence)),
            len(views),
            [table.cases[place] for place in seen],
            self._neighbours(standard.mean(axis=0), seen),
            self._outside(views, seen),
        )

    def _recognise(self, standard: Floats, fingerprints: Collection[str]) -> list[int]:
        seen = {self.model.pixels[one] for one in fingerprints if one in self.model.pixels}
        if self._telling:
            for close in self._views.query_ball_point(standard, self._reach, p=np.inf):
                seen |= set(self._case_of[close].tolist())
        return sorted(seen)

    def _neighbours(self, lesion: Floats, seen: list[int]) -> list[Neighbour]:
        table, usage = self.model.table, self.model.usage
        distances = np.sqrt((self._lesions - lesion) ** 2 @ usage / usage.sum())
        nearest = np.argsort(distances, kind="stable")[: NEIGHBOURS + len(seen)].tolist()
        others = [place for place in nearest if place not in seen][:NEIGHBOURS]
        return [Neighbour(at, table.cases[at], table.label(at), float(distances[at])) for at in others]

    def _outside(self, views: Floats, seen: list[int]) -> list[Outside]:
        """A training lesion is held against the others, since they are all that its members saw."""
        table, (low, high) = self.model.table, self._range
        if seen:
            others = table.values[~np.isin(self._case_of, seen)]
            low, high = others.min(axis=0, initial=np.inf), others.max(axis=0, initial=-np.inf)
        beyond = np.maximum(low - views, views - high)
        return [
            Outside(name, float(views[beyond[:, at].argmax(), at]), float(low[at]), float(high[at]))
            for at, name in enumerate(table.names)
            if self.model.usage[at] and beyond[:, at].max() > 0
        ]


def project_opinions(
    scorer: Scorer, project: Project, n_jobs: int | None = None
) -> Job[tuple[dict[str, Opinion], list[str]]]:
    """From the project's own outlines, whatever the pathology, with notes on what was left out."""
    require_image_features(scorer.model)
    recipe = scorer.model.recipe
    marks = current_marks(project, (yield from outline_pending(project, n_jobs)))
    lesions = yield from lesion_features(project, marks, recipe.feature_set, recipe.keep_flagged, n_jobs)
    opinions = {}
    for done, lesion in enumerate(lesions, 1):
        if lesion.views:
            fingerprints = view_fingerprints(project, project.study.views_of[lesion.name])
            opinions[lesion.name] = scorer.opinion(np.array(lesion.views, np.float64), fingerprints)
        yield Progress("Scoring", done, len(lesions))
    absent = len(lesions) - len(opinions) - len(project.study.excluded)
    notes = [f"Lesions with no view to measure, left out: {absent}."] * bool(absent)
    notes += method_notes(scorer.model, project, opinions)
    return opinions, notes + marking_notes(project, marks, recipe.keep_flagged)


def lesion_opinions(
    model: FrozenModel, project: Project, prevalence: float | None = None, n_jobs: int | None = None
) -> Job[dict[str, Opinion]]:
    """A lesion with no view to measure is absent."""
    return (yield from project_opinions(Scorer(model, prevalence), project, n_jobs))[0]
