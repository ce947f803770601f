"""This module gives a model's instability as the JSON keys that scripts rely on."""

from typing import Any

from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.stats.measure import Measure


def instability_document(retrainings: Retrainings) -> dict[str, Any]:
    overall = retrainings.overall
    columns = {name: column.tolist() for name, column in retrainings.per_case._asdict().items()}
    cases = [
        {"case": case} | {name: column[place] for name, column in columns.items()}
        for place, case in enumerate(retrainings.cases)
    ]
    return nan_to_null(
        {
            "threshold": retrainings.threshold,
            "mean_sigma": _estimate(overall.mean_sigma),
            "mape": overall.mape.value,
            "unstable_share": overall.unstable_share.value,
            "intervals": {
                "mape": _estimate(overall.mape),
                "unstable_share": _estimate(overall.unstable_share),
            },
            "cases": cases,
        }
    )


def _estimate(measure: Measure) -> dict[str, float]:
    return {"value": measure.value, "low": measure.low, "high": measure.high, "se": measure.se}
