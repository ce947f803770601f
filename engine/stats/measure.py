"""A measure is a statistic with its 95 % interval, or the reason why there is none."""

from collections.abc import Mapping
from math import isnan, nan
from typing import Any, NamedTuple

Z_95 = 1.959963984540054


class Measure(NamedTuple):
    value: float = nan
    low: float = nan
    high: float = nan
    se: float = nan
    reason: str = ""
    """This says why the value is undefined (NaN), and is empty if it is defined."""

    @classmethod
    def from_json(cls, estimate: Mapping[str, Any]) -> "Measure":
        """Undo `as_json`, after which an undefined number may have become null."""
        return cls(
            **{name: part for name, part in estimate.items() if name in cls._fields and part is not None}
        )

    def as_json(self) -> dict[str, Any]:
        """Give it as an estimate, with `se` and `reason` only where there is one."""
        estimate: dict[str, Any] = {"value": self.value, "low": self.low, "high": self.high}
        if not isnan(self.se):
            estimate["se"] = self.se
        if self.reason:
            estimate["reason"] = self.reason
        return estimate


def normal_interval(value: float, se: float, least: float, most: float) -> Measure:
    value, se = float(value), float(se)
    return Measure(value, max(value - Z_95 * se, least), min(value + Z_95 * se, most), se)
