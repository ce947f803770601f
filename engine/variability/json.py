"""This is the variance by source as `--json` prints it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.results.subgroups import subgroup_document
from sonocadx.engine.stats.components import Components, Pooled
from sonocadx.engine.variability.results import LesionVariance, Sources


def variability_document(found: Sources) -> dict[str, Any]:
    document = {
        "settings": asdict(found.settings),
        "clicks": "jittered" if found.settings.jitter_mm else "readers",
        "method": str(found.method),
        "dice": found.dice,
        "overall": pooled_document(found.pooled),
        "correlations": {
            name: {"n": correlation.n, "rho": correlation.rho.as_json(), "p": correlation.p}
            for name, correlation in found.correlations.items()
        },
        "left_out": left_out(found.table),
        "lesions": [
            _lesion_document(lesion) | {name: float(values[place]) for name, values in found.troubles.items()}
            for place, lesion in enumerate(found.lesions)
        ],
    }
    return nan_to_null(document | (subgroup_document(found.breakdown) if found.breakdown else {}))


def pooled_document(pooled: Sequence[Pooled]) -> dict[str, Any]:
    return {
        name: {
            "variance": source.variance.as_json(),
            "share": source.share.as_json(),
            "lesions": source.lesions,
        }
        for name, source in zip(Components._fields, pooled, strict=True)
    }


def _lesion_document(lesion: LesionVariance) -> dict[str, Any]:
    return {
        "case": lesion.name,
        "label": lesion.label,
        "training_sets": lesion.training_sets,
        "mean": lesion.mean,
        "sigma": lesion.sigma,
        "variance": lesion.components._asdict(),
        "dice": lesion.dice,
        "clicks": [
            {
                "view": click.view,
                "by": click.by,
                "x": click.point.column,
                "y": click.point.row,
                "output": click.output,
            }
            for click in lesion.clicks
        ],
    }
