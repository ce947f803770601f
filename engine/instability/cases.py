"""This module says what is known of one lesion beside its scores: its facts, and its unusual features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.variables import AGE, BIRADS, SIZE, Value, variable
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable

DOUBT = "outline"
UNUSUAL_TAIL = 0.025
Facts = Mapping[str, Mapping[str, Value]]
"""This gives the size, age, category and outline doubt, each by lesion."""


class Feature(NamedTuple):
    name: str
    value: float
    """The mean over the lesion's views."""
    rank: float
    """The share of the training lesions that have less, with ties counted half."""

    @property
    def unusual(self) -> bool:
        return not UNUSUAL_TAIL <= self.rank <= 1 - UNUSUAL_TAIL


def lesion_facts(project: Project) -> Facts:
    doubts: dict[str, Value] = {}
    for view in project.study.views:
        if not project.mark_is_damaged(view) and (mark := project.mark(view)):
            if mark.doubts and not mark.checked:
                doubts[view.lesion] = f"doubtful: {mark.doubts[0]}"
            else:
                doubts.setdefault(view.lesion, "checked" if mark.checked else "no doubt")
    return {name: variable(project, name).values for name in (SIZE, AGE, BIRADS)} | {DOUBT: doubts}


def case_means(table: FeatureTable) -> Floats:
    """Give cases × features."""
    return np.asarray(np.add.reduceat(table.values, table.starts[:-1]) / np.diff(table.starts)[:, None])


def ranked_features(names: Sequence[str], values: Floats, training: Floats) -> list[Feature]:
    """Place a lesion's `values` among the `case_means` of the training lesions, the most unusual first."""
    ranks = ((training < values).mean(axis=0) + (training <= values).mean(axis=0)) / 2
    order = np.argsort(-np.abs(ranks - 0.5), kind="stable")
    return [Feature(names[place], float(values[place]), float(ranks[place])) for place in order]
