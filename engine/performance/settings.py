"""The settings say which readings are judged, and what counts as a call for biopsy."""

from dataclasses import dataclass

from sonocadx.engine.agreement.readings import WhichReadings
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.categories import parse_category

ATLAS = {
    "1": (0, 0),
    "2": (0, 0),
    "3": (0, 2),
    "4": (2, 95),
    "4a": (2, 10),
    "4b": (10, 50),
    "4c": (50, 95),
    "5": (95, 100),
}
"""This is the likelihood of malignancy, in per cent, that the BI-RADS atlas gives each category."""

CUTS = ("3", "4a", "4b", "4c", "5")
CATEGORY, LIKELIHOOD = "category", "likelihood"


@dataclass(frozen=True, kw_only=True)
class Settings(WhichReadings):
    cut: str = "4a"
    """This is the least category that calls for biopsy."""
    threshold: float | None = None
    """If it is given, a likelihood of this many per cent or more calls for biopsy, whatever the category."""
    prevalence: float | None = None
    """PPV and NPV hold at this share of cancers, which is by default the study's own."""
    session: str = ""
    """The readers' mean takes this session. By default it takes each reader's first."""

    def __post_init__(self) -> None:
        super().__post_init__()
        cut = parse_category(self.cut)
        if cut not in (*CUTS, "4"):
            raise InputError(f"The cut '{self.cut}' is not one of the categories {', '.join(CUTS)}.")
        object.__setattr__(self, "cut", "4a" if cut == "4" else cut)
        if self.threshold is not None and not 0 < self.threshold <= 100:
            raise InputError(f"The threshold {self.threshold:g} is not a likelihood above 0 and up to 100.")
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError(f"The prevalence {self.prevalence:g} is not a share between 0 and 1.")
