"""These settings say what a variability analysis is to do."""

from dataclasses import dataclass

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.frozen import Recipe

DEFAULT_JITTER_MM = 1.0
MIN_JITTER_MM, MAX_JITTER_MM = 0.05, 10.0
MAX_CLICKS = 50
MAX_STARTS = 20


@dataclass(frozen=True)
class Settings:
    jitter_mm: float | None = None
    """None takes the readers' clicks or, if they made none, the default distance."""
    clicks: int = 5
    """Jittered, in each view."""
    training_sets: int = 200
    starts: int = 3
    """Of the network, for each training set."""
    classifier: str = "bnn"
    seed: int = 0
    feature_set: str = "classic"
    select: int | None = None
    by_patient: bool = False
    keep_flagged: bool = False
    where: str = ""
    by: str = ""

    def __post_init__(self) -> None:
        self.recipe()
        if self.jitter_mm is not None and not MIN_JITTER_MM <= self.jitter_mm <= MAX_JITTER_MM:
            raise InputError(f"The jitter must be from {MIN_JITTER_MM} to {MAX_JITTER_MM:g} mm.")
        if not (2 <= self.clicks <= MAX_CLICKS and 2 <= self.starts <= MAX_STARTS):
            raise InputError(f"It takes from 2 to {MAX_CLICKS} clicks, and from 2 to {MAX_STARTS} starts.")

    def recipe(self) -> Recipe:
        shared = self.seed, self.feature_set, self.select, self.by_patient, self.keep_flagged
        return Recipe(self.classifier, self.training_sets, *shared)
