"""This module cuts a variable into the levels of a breakdown."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.variables import AGE, SIZE, Value, Variable, as_text
from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.core.errors import InputError

MISSING = "not known"
MOST_LEVELS = 50
_USUAL_CUTS = {SIZE: ([10.0, 20.0], " mm"), AGE: ([40.0, 50.0, 60.0, 70.0], " years")}
_MOST_PLAIN_NUMBERS = 6


class Level(NamedTuple):
    name: str
    members: Flags
    """There is one flag for each of the lesions that were given."""
    missing: bool = False
    """This says whether these are the lesions without a value. A test of the difference leaves them out."""


def levels(variable: Variable, lesions: Sequence[str]) -> list[Level]:
    """Divide the lesions among the levels that occur, in their natural order, with the missing last.

    Size and age get their clinically usual bands. Other numbers are cut into thirds, unless they are few.
    """
    values = [variable.values.get(lesion) for lesion in lesions]
    names = _names(variable, [value for value in values if value is not None])
    order = list(dict.fromkeys(names.values()))
    if len(order) > MOST_LEVELS:
        raise InputError(
            f"'{variable.name}' has {len(order):,} values, and a breakdown takes {MOST_LEVELS} at most."
        )
    places = np.array([-1 if value is None else order.index(names[value]) for value in values], int)
    found = [Level(name, places == place) for place, name in enumerate(order)]
    if (places < 0).any():
        found.append(Level(MISSING, places < 0, missing=True))
    return found


def natural_order(text: str) -> list[str | int]:
    """Return a sorting key by which site 2 comes before site 10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _names(variable: Variable, values: list[Value]) -> dict[Value, str]:
    """Name the level of each value, in order."""
    if not variable.numeric:
        return {text: text for text in sorted(set(map(as_text, values)), key=natural_order)}
    numbers = sorted(map(float, values))
    if variable.name in _USUAL_CUTS:
        cuts, unit = _USUAL_CUTS[variable.name]
    elif len(set(numbers)) <= _MOST_PLAIN_NUMBERS:
        return {number: as_text(number) for number in numbers}
    else:
        thirds = {numbers[len(numbers) * third // 3] for third in (1, 2)} - {numbers[0]}
        cuts, unit = sorted(thirds) or [sorted(set(numbers))[1]], ""
    bands = [
        f"under {as_text(cuts[0])}{unit}",
        *(f"{as_text(low)} to under {as_text(high)}{unit}" for low, high in pairwise(cuts)),
        f"{as_text(cuts[-1])}{unit} or more",
    ]
    return {number: bands[bisect_right(cuts, number)] for number in numbers}
