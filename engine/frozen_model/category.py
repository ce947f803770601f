"""A probability of malignancy maps to a BI-RADS assessment category by the atlas's ranges."""

from typing import NamedTuple

UPPER_LIMITS = {"3": 0.02, "4a": 0.10, "4b": 0.50, "4c": 0.95, "5": 1.0}
MEANINGS = {
    "3": "probably benign",
    "4a": "low suspicion",
    "4b": "moderate suspicion",
    "4c": "high suspicion",
    "5": "highly suggestive of malignancy",
}


class Category(NamedTuple):
    """This is the category of a probability, with those of the ends of its interval."""

    value: str
    low: str
    high: str


def category_of(probability: float) -> str:
    """Each range includes its upper limit, except that 95 % is already category 5."""
    if probability >= UPPER_LIMITS["4c"]:
        return "5"
    return next(name for name, limit in UPPER_LIMITS.items() if probability <= limit)
