"""This finds where an answer contradicts itself, so that its reader can be asked."""

from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD, Response
from sonocadx.engine.study.lexicon import CATEGORIES

# The atlas's likelihoods, in percent. Category 2 is "essentially 0", which readers write as up to 2.
_RANGES = dict(zip(CATEGORIES, ((0, 2), (0, 2), (2, 10), (10, 50), (50, 95), (95, 100)), strict=True))
_MEANINGS = {"2": "benign", "3": "at most 2 %", "5": "95 % or more"}
_NO_BIOPSY = ("2", "3")


def contradiction(response: Response) -> str:
    """Say what does not fit, or nothing. It is only a query: the answer may stand."""
    category, likelihood = response.value(CATEGORY), response.value(LIKELIHOOD)
    if not category:
        return ""
    if likelihood and not _fits(category, float(likelihood)):
        low, high = _RANGES[category]
        meaning = _MEANINGS.get(category, f"{low} to {high} %")
        return f"Category {category} means {meaning}, but you gave a likelihood of {likelihood} %."
    if category in _NO_BIOPSY and "spiculated" in response.choices.get("margin", ()):
        return f"A spiculated margin is suspicious, but you gave category {category}."
    if category not in _NO_BIOPSY and "simple cyst" in response.choices.get("special_cases", ()):
        return f"A simple cyst is benign, but you gave category {category}."
    return ""


def _fits(category: str, percent: float) -> bool:
    """A neighbouring category's likelihood passes, unless it means the other decision on biopsy."""
    place = CATEGORIES.index(category)
    neighbours = [
        _RANGES[other]
        for other in CATEGORIES[max(place - 1, 0) : place + 2]
        if (other in _NO_BIOPSY) == (category in _NO_BIOPSY)
    ]
    return any(low <= percent <= high for low, high in neighbours)
