"""These are the settings of leave-one-site-out validation, and what it finds."""

from dataclasses import dataclass
from typing import NamedTuple

from sonocadx.engine.cohort.variables import SITE
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.study import runs

CLASSIFIERS = ("lda", "bnn", "ridge")


@dataclass(frozen=True, kw_only=True)
class Settings:
    by: str = SITE
    """This variable's levels are left out in turn."""
    where: str = ""
    classifier: str = "lda"
    feature_set: str = "classic"
    select: int | None = None
    iterations: int = 200
    sensitivity: float = 0.9
    keep_flagged: bool = False
    seed: int = 0

    def of_run(self, cases: int = 0) -> runs.Settings:
        """Give the settings of a bootstrap of this many training cases."""
        return runs.Settings(
            classifiers=(self.classifier,),
            protocols=(runs.Protocol(cases, self.iterations),) if cases else (),
            seed=self.seed,
            sensitivity=self.sensitivity,
            by_patient=None,
            keep_flagged=self.keep_flagged,
            feature_set=self.feature_set,
            select=self.select,
            where=self.where,
            by=self.by,
        )


class Site(NamedTuple):
    name: str
    trained_on: int
    """This counts the lesions of the other sites."""
    home_auc: float
    """This is the mean test AUC of the bootstrap at those other sites."""
    retrainings: Retrainings
    """They score this site's lesions, against the model that was trained on all the others."""


class Sites(NamedTuple):
    settings: Settings
    sites: list[Site]
    notes: list[str]
    simulated: bool
    of_project: bool
    warnings: list[str]
    """These belong beside the finding."""
