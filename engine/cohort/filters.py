"""This module reads a filter, such as `site=A and size>=20`, and finds the lesions that it keeps."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sonocadx.engine.cohort.levels import MISSING, natural_order
from sonocadx.engine.cohort.variables import (
    BIRADS,
    PATHOLOGY,
    Value,
    Variable,
    as_number,
    as_text,
    known_name,
)
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.vocabulary import folded

WHERE_HELP = "only the lesions that fit, such as 'site=A,B and size>=20' ('age=missing' finds those without)"
MAX_LENGTH = 2000

_SIGN = r"(<=|>=|!=|==|=|<|>)"
_COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NO_VALUE = ("", "missing", MISSING)
# The lowest and highest rank that a category can stand for. 0 and 6 say nothing of likelihood.
_RANKS = {
    "1": (1, 1),
    "2": (2, 2),
    "3": (3, 3),
    "4": (4, 6),
    "4a": (4, 4),
    "4b": (5, 5),
    "4c": (6, 6),
    "5": (7, 7),
}


class Condition(NamedTuple):
    variable: str
    sign: str
    wanted: str

    def __str__(self) -> str:
        return f"{self.variable}{self.sign}{self.wanted}"


def read_filter(text: str, names: list[str]) -> list[Condition]:
    """Split a filter into conditions on the variables with these names. A lesion must meet them all."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The filter is longer than {MAX_LENGTH:,} characters.")
    text = " ".join(text.replace("≥", ">=").replace("≤", "<=").replace("≠", "!=").split())
    # A joining word counts only before a variable, since a site may be "Guy's and St Thomas'".
    any_name = "|".join(map(re.escape, [*names, "label", "bi-rads"]))
    parts = re.split(rf"(?i);|(?:,|&&?|\band\b)(?= ?(?:{any_name}) ?[<>=!])", text)
    conditions = []
    for part in filter(None, map(str.strip, parts)):
        typed, *rest = re.split(_SIGN, part, maxsplit=1)
        if not rest:
            raise InputError(f"The filter '{part}' compares nothing. Write it as site=A or size>=20.")
        name = known_name(typed, names)
        if name is None:
            raise InputError(
                f"The filter '{part}' names no variable '{typed.strip()}'. There are: {', '.join(names)}."
            )
        sign, wanted = rest
        conditions.append(Condition(name, "=" if sign == "==" else sign, wanted.strip()))
    return conditions


def tester(condition: Condition, variable: Variable) -> Callable[[Value | None], bool]:
    """Return what says whether a value meets the condition. A missing value meets only `=missing`."""
    if condition.sign in _COMPARISONS:
        return _comparison(condition, variable)
    wanted = _alternatives(condition, variable)
    if condition.sign == "=":
        return lambda value: value in wanted
    return lambda value: value is not None and value not in wanted


def _comparison(condition: Condition, variable: Variable) -> Callable[[Value | None], bool]:
    holds = _COMPARISONS[condition.sign]
    if variable.name == BIRADS:
        if condition.wanted.lower() not in _RANKS:
            raise _refusal(condition, f"a category is compared with one of {', '.join(_RANKS)}")
        low, high = _RANKS[condition.wanted.lower()]
        limit = low if condition.sign in ("<", ">=") else high
        kept = {category for category, ranks in _RANKS.items() if all(holds(rank, limit) for rank in ranks)}
        if "4" in variable.values.values() and holds(4, limit) != holds(6, limit):
            raise _refusal(condition, "some lesions have an undivided 4, which could lie on either side")
        return lambda value: value in kept
    if not variable.numeric:
        raise _refusal(condition, f"not every value of '{variable.name}' is a number, so use = or !=")
    threshold = _number(condition, condition.wanted)
    return lambda value: value is not None and holds(value, threshold)


def _alternatives(condition: Condition, variable: Variable) -> set[Value | None]:
    """A value that no lesion has is refused, since a slip of the pen would otherwise drop lesions unseen."""
    present = {folded(as_text(value)): value for value in set(variable.values.values())}
    if variable.name == PATHOLOGY:
        present |= {pathology.value: pathology.value for pathology in Pathology}
    whole = _unquoted(condition.wanted)
    if variable.numeric and re.fullmatch(r"\d+,\d+", whole):
        raise _refusal(condition, "write a decimal with a point, and two numbers with | between them")
    wanted: set[Value | None] = set()
    for typed in [whole] if whole in present else map(_unquoted, re.split(r"[,|]| or ", condition.wanted)):
        if variable.name == BIRADS and typed == "4":
            wanted |= {"4", "4a", "4b", "4c"}
        elif typed in present:
            wanted.add(present[typed])
        elif typed in _NO_VALUE:
            wanted.add(None)
        elif variable.numeric:
            wanted.add(_number(condition, typed))
        else:
            known = sorted(map(as_text, present.values()), key=natural_order)
            values = some(known, 10) or "none"
            raise _refusal(condition, f"no lesion has the {variable.name} '{typed}'. There are: {values}")
    return wanted


def _unquoted(text: str) -> str:
    text = text.strip()
    return folded(text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text)


def _number(condition: Condition, text: str) -> float:
    number = as_number(text)
    if number is None:
        raise _refusal(condition, f"'{text}' is not a number")
    return number


def _refusal(condition: Condition, cause: str) -> InputError:
    return InputError(f"The filter '{condition}' cannot be used: {cause}.")
