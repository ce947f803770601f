"""This module gives a model's instability as the JSON keys that scripts rely on."""

from typing import Any

from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.json_values import nan_to_null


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
            "mean_sigma": overall.mean_sigma.as_json(),
            "mape": overall.mape.value,
            "unstable_share": overall.unstable_share.value,
            "intervals": {
                "mape": overall.mape.as_json(),
                "unstable_share": overall.unstable_share.as_json(),
            },
            "cases": cases,
        }
    )
