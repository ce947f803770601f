"""These functions make what every analysis's JSON document has in common."""

import math
from collections.abc import Mapping
from typing import Any

from sonocadx.engine.study.features import FeatureTable


def nan_to_null(document: Mapping[str, Any]) -> dict[str, Any]:
    """Replace NaN by None, at any depth."""
    return {key: _nulled(value) for key, value in document.items()}


def _nulled(value: object) -> object:
    if isinstance(value, dict):
        return nan_to_null(value)
    if isinstance(value, list):
        return list(map(_nulled, value))
    return None if isinstance(value, float) and math.isnan(value) else value


def left_out(table: FeatureTable) -> list[dict[str, Any]]:
    return [{"reason": reason, "cases": count} for reason, count in table.left_out.items()]


def spread(name: str, estimate: Mapping[str, Any]) -> dict[str, Any]:
    """Lay an estimate out as three columns of a data frame."""
    return {name: estimate["value"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}
