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
"""The classifiers whose outputs are from 0 to 1."""
MAX_SEED = 2**63 - 1

# Where a run's inputs came from. These words are stored.
PROJECT = "project"
TABLE = "table"
JOINED = "joined"
"""The user's own features, of the project's lesions."""
PREDICTIONS = "predictions"
"""The scores of a model that was retrained elsewhere."""
OWN_MODEL = "Your model"
"""The name of the one classifier in a run of predictions."""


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
    """Decision thresholds by classifier. One that is absent gives the target sensitivity."""
    block_size: int | None = None
    keep_flagged: bool = False
    """Whether views with colour flow or calipers are analysed."""
    feature_set: str = "classic"
    inputs: tuple[str, ...] = ("image",)
    """What a project's table is made of: any of image, descriptors and age."""
    select: int | None = None
    """How many features each training set chooses for itself. None keeps them all."""
    features: str = ""
    """The path of the user's own features for a project's lesions. A stored run keeps only its name."""
    predictions: str = ""
    """Likewise, of the predictions of a model that was retrained elsewhere."""
    where: str = ""
    """A filter on the lesions, such as site=A."""
    by: str = ""
    """The variable by which results are broken down."""


class Trials(NamedTuple):
    """These are one classifier's results in each iteration, with NaN where an iteration gave none."""

    apparent_auc: Floats
    test_auc: Floats
    sensitivity_threshold: Floats
    specificity_threshold: Floats
    outputs: Floats
    """For each entry of `Iterations.tested`."""
    weights: Floats = np.empty((0, 0))
    """Of each iteration's fit, where a run keeps no outputs and the classifier has weights."""


@dataclass(frozen=True, eq=False)
class Iterations:
    """These are consecutive iterations of one protocol."""

    test_sizes: Indices
    tested: Cases
    """The test cases of the first iteration, then of the second, and so on. Empty if outputs are not kept."""
    trials: Mapping[str, Trials]
    chosen: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """How many of the training sets chose each feature. Empty if they had no choice."""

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
    """PROJECT, TABLE, JOINED or PREDICTIONS."""
    versions: Mapping[str, str]
    inputs_hash: str
    notes: Sequence[str]
    outline_methods: Sequence[str] = ()
    """Those that made a project's features."""
    estimators: Mapping[str, str] = {}
    """A description of each classifier that was brought from Python, by its name in the settings."""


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
    """For each of the settings' protocols."""
    resamples: Counts | None = None
    """The training sets, if the user supplied them."""
    tallies: tuple[Mapping[str, Tally], ...] = ()
    """For each protocol and classifier, in place of the outputs of a run that is too large to keep them."""
    grouping: Grouping | None = None
    original: Floats | None = None
    """Each case's score from the run named 'original', if predictions came with one."""

    def is_stock(self, classifier: str) -> bool:
        """Say whether a classifier is one of ours, and not one of the user's under the same name."""
        return self.info.source != PREDICTIONS and classifier not in self.info.estimators
