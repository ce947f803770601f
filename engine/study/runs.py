"""A run records what it was asked to do, and what each iteration gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Cases, Counts, Floats, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.tally import Tally

CLASSIFIERS = {
    "lda": "LDA",
    "bnn": "Neural network",
    "ridge": "Ridge regression",
    "logistic": "Logistic regression",
    "svm": "SVM",
    "forest": "Random forest",
}
DEFAULT_CLASSIFIERS = ("lda", "bnn")
PROBABILITIES = ("bnn", "ridge", "logistic", "forest")
"""These classifiers' outputs are from 0 to 1."""
MAX_SEED = 2**63 - 1

# Where a run's inputs came from. These words are stored.
PROJECT = "project"
TABLE = "table"
JOINED = "joined"
"""This source is the user's own features of the project's lesions."""
PREDICTIONS = "predictions"
"""This source is the scores of a model that was retrained elsewhere."""
OWN_MODEL = "Your model"
"""This is the name of the one classifier in a run of predictions."""


def classifier_title(name: str) -> str:
    """An estimator that was brought from Python goes by the name it was given."""
    return CLASSIFIERS.get(name, name)


def in_a_sentence(title: str) -> str:
    """Give a classifier's title as it reads in the middle of a sentence."""
    if title == OWN_MODEL:
        return title.lower()
    return f"the {title.lower()}" if title in CLASSIFIERS.values() and not title.isupper() else title


class Protocol(NamedTuple):
    n: int
    iterations: int

    @classmethod
    def parse(cls, text: str) -> "Protocol":
        try:
            n, iterations = map(int, text.split(":"))
        except ValueError:
            raise InputError(f"The protocol '{text}' is not cases:iterations, such as 250:1000.") from None
        return cls(n, iterations)

    def __str__(self) -> str:
        return f"n = {self.n}, I = {self.iterations}"


@dataclass(frozen=True)
class Settings:
    classifiers: tuple[str, ...] = DEFAULT_CLASSIFIERS
    protocols: tuple[Protocol, ...] = ()
    """Empty means the paper's four."""
    seed: int = 0
    sensitivity: float = 0.9
    specificity: float = 0.9
    by_patient: bool | None = False
    """None draws whole patients if any has several lesions. A stored run says which it was."""
    training_prevalence: float | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """These are the decision thresholds by classifier. One that is absent gives the target sensitivity."""
    block_size: int | None = None
    keep_flagged: bool = False
    """This says whether views with colour flow or calipers are analysed."""
    feature_set: str = "classic"
    inputs: tuple[str, ...] = ("image",)
    """A project's table is made of these: any of image, descriptors and age."""
    select: int | None = None
    """This says how many features each training set chooses for itself. None keeps them all."""
    features: str = ""
    """This is the path of the user's own features of a project's lesions.

    A stored run keeps only its name.
    """
    predictions: str = ""
    """This is likewise the path of the predictions of a model that was retrained elsewhere."""
    where: str = ""
    """This is a filter on the lesions, such as site=A."""
    by: str = ""
    """Results are broken down by this variable."""


class Trials(NamedTuple):
    """These are one classifier's results in each iteration, with NaN where an iteration gave none."""

    apparent_auc: Floats
    test_auc: Floats
    sensitivity_threshold: Floats
    specificity_threshold: Floats
    outputs: Floats
    """There is one for each entry of `Iterations.tested`."""
    weights: Floats = np.empty((0, 0))
    """Each iteration's fit has a row, where a run keeps no outputs and the classifier has weights."""


@dataclass(frozen=True, eq=False)
class Iterations:
    """These are consecutive iterations of one protocol."""

    test_sizes: Indices
    tested: Cases
    """The iterations' test cases lie end to end. There are none if outputs are not kept."""
    trials: Mapping[str, Trials]
    chosen: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """This counts the training sets that chose each feature. It is empty if they had no choice."""

    @classmethod
    def join(cls, parts: Sequence["Iterations"]) -> "Iterations":
        if len(parts) == 1:
            return parts[0]
        trials = {
            name: Trials(*map(np.concatenate, zip(*(part.trials[name] for part in parts), strict=True)))
            for name in parts[0].trials
        }
        sizes = np.concatenate([part.test_sizes for part in parts])
        chosen = np.sum([part.chosen for part in parts], axis=0)
        return cls(sizes, np.concatenate([part.tested for part in parts]), trials, chosen)

    def __len__(self) -> int:
        return len(self.test_sizes)


class RunInfo(NamedTuple):
    id: str
    stamp: Stamp
    source: str
    """It is PROJECT, TABLE, JOINED or PREDICTIONS."""
    versions: Mapping[str, str]
    inputs_hash: str
    notes: Sequence[str]
    outline_methods: Sequence[str] = ()
    """These made a project's features."""
    estimators: Mapping[str, str] = {}
    """This describes each classifier that was brought from Python, by its name in the settings."""


class Grouping(NamedTuple):
    """This divides a run's cases by the variable of its settings."""

    levels: tuple[str, ...]
    of_case: Indices


@dataclass(frozen=True, eq=False)
class Run:
    info: RunInfo
    settings: Settings
    table: FeatureTable
    iterations: tuple[Iterations, ...]
    """There is an entry for each of the settings' protocols."""
    resamples: Counts | None = None
    """These are the training sets, if the user supplied them."""
    tallies: tuple[Mapping[str, Tally], ...] = ()
    """These stand in for the outputs of a run that is too large to keep them, by protocol and classifier."""
    grouping: Grouping | None = None
    original: Floats | None = None
    """This is each case's score from the run named 'original', if predictions came with one."""

    def is_stock(self, classifier: str) -> bool:
        """Say whether a classifier is one of ours, and not one of the user's under the same name."""
        return self.info.source != PREDICTIONS and classifier not in self.info.estimators
