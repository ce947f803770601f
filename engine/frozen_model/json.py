"""This module gives a model and its opinions as the JSON keys that scripts rely on."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sonocadx.engine.core.wording import NOTICE
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.model_words import model_title, model_warnings
from sonocadx.engine.frozen_model.opinion import ScoredLesion, at_prevalence
from sonocadx.engine.frozen_model.opinion_words import image_model_warnings, lesion_warnings
from sonocadx.engine.frozen_model.recalibrated import RecalibratedModel
from sonocadx.engine.frozen_model.saved import SavedModel

_UNDEFINED = {"value": None, "low": None, "high": None}


def model_document(model: Model, prevalence: float | None = None) -> dict[str, Any]:
    facts, prevalence = model.facts, prevalence or model.facts.prevalence
    document = {
        "id": facts.digest,
        "title": model_title(model),
        "builtin": not isinstance(model.base, SavedModel),
        "simulated": facts.simulated,
        "settings": facts.targets._asdict(),
        "members": facts.members,
        "lesions": facts.lesions,
        "malignant": facts.malignant,
        "features": [],
        "method": str(facts.method),
        "outlines": {},
        "prevalence": prevalence,
        "thresholds": {
            name: at_prevalence(score, prevalence) for name, score in facts.thresholds._asdict().items()
        },
        "frozen": None,
        "versions": {},
        "inputs_hash": None,
        "credits": list(facts.credits),
        "accuracy": [accuracy._asdict() for accuracy in model.accuracy()],
        "recalibration": None,
        "warnings": model_warnings(model),
    }
    if isinstance(model.base, SavedModel):
        frozen = model.base.frozen
        document |= {
            "settings": asdict(frozen.recipe) | facts.targets._asdict(),
            "features": list(frozen.table.names),
            "outlines": dict(frozen.provenance.outlines),
            "frozen": frozen.provenance.stamp.time,
            "versions": dict(frozen.provenance.versions),
            "inputs_hash": frozen.provenance.inputs_hash,
        }
    if isinstance(model, RecalibratedModel):
        names = "base", "intercept", "slope", "lesions", "malignant"
        document["recalibration"] = {name: getattr(model.recalibration, name) for name in names}
    return document


def opinions_document(
    model: Model, lesions: Sequence[ScoredLesion], notes: Sequence[str], prevalence: float | None
) -> dict[str, Any]:
    return {
        "model": model_document(model, prevalence),
        "lesions": [_lesion_document(model, lesion) for lesion in lesions],
        "notes": [*image_model_warnings(model), *notes],
        "notice": NOTICE,
    }


def _lesion_document(model: Model, lesion: ScoredLesion) -> dict[str, Any]:
    """A lesion that cannot be judged has the same keys, and null for every number of the opinion."""
    document = {
        "case": lesion.name,
        "views": lesion.views,
        "simulated": lesion.simulated,
        "cannot_judge": lesion.refusal or None,
        "probability": _UNDEFINED | {"reason": lesion.refusal},
        "category": _UNDEFINED | {"reason": lesion.refusal},
        "descriptors": {
            name: {
                "term": description.terms[0],
                "terms": list(description.terms),
                "probability": description.probability,
            }
            for name, description in lesion.descriptors.items()
        },
        "size": lesion.size._asdict() if lesion.size else None,
        "members": model.facts.members,
        "above": None,
        "below": None,
        "in_training_set": False,
        "similar": [],
        "outside_range": [],
        "warnings": lesion_warnings(model, lesion),
    }
    if opinion := lesion.opinion:
        scores = opinion.scores
        document |= {
            "probability": {"value": opinion.probability, "low": opinion.low, "high": opinion.high},
            "category": opinion.category._asdict(),
            "members": len(scores.members),
            "above": opinion.above,
            "below": 1 - opinion.above,
            "in_training_set": bool(scores.seen),
            "similar": [
                {"case": neighbour.name, "label": neighbour.label, "distance": neighbour.distance}
                for neighbour in scores.neighbours
            ],
            "outside_range": [feature._asdict() for feature in scores.outside],
        }
    return document
