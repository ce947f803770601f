"""AUCs and their comparisons, as cells of a table and as JSON."""

from collections.abc import Iterable
from math import isnan
from typing import Any

from sonocadx.engine.agreement.bayes import Scored
from sonocadx.engine.render.table import UNDEFINED, interval, number, p_value
from sonocadx.engine.stats.delong import Comparison
from sonocadx.engine.stats.measure import Measure

AUC_HEADER = ("n", "AUC ± SE", "95 % DeLong", "95 % Clopper–Pearson")
COMPARISON_HEADER = ("n", "ΔAUC (95 %)", "p")


def span(measure: Measure, digits: int = 3) -> str:
    if isnan(measure.low + measure.high):
        return UNDEFINED
    return f"{number(measure.low, digits)} to {number(measure.high, digits)}"


def with_interval(measure: Measure, digits: int = 3) -> str:
    return interval(measure[:3], digits)


def auc_cells(scored: Scored) -> list[str]:
    auc = scored.auc
    return [
        str(scored.n),
        number(auc.value) + f" ± {auc.se:.3f}" * (auc.se >= 0),
        span(auc),
        span(scored.exact),
    ]


def comparison_cells(one: Comparison) -> list[str]:
    return [str(one.n), with_interval(one.difference), p_value(one.p)]


def auc_reasons(scores: Iterable[Scored]) -> list[str]:
    return [
        one.auc.reason or "a standard error takes two cases of each class" * isnan(one.auc.se)
        for one in scores
    ]


def explained(note: str, reasons: Iterable[str]) -> str:
    """A table's note, followed by why some of its cells are undefined."""
    causes = "; ".join(dict.fromkeys(filter(None, reasons)))
    return " ".join(filter(None, [note, causes and f"Undefined: {causes}."]))


def estimate(measure: Measure) -> dict[str, Any]:
    """As JSON has it: `se` and `reason` only where there is one."""
    optional = {"se": not isnan(measure.se), "reason": bool(measure.reason)}
    return {key: value for key, value in measure._asdict().items() if optional.get(key, True)}
