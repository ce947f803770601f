"""A stored validation keeps each lesion's scores, so that it needs neither the model nor the other study."""

import json
from dataclasses import asdict

import numpy as np

from sonocadx.engine.stats.instability import CaseInstability
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.validation.results import DataSet, ModelAccount, Validated

_PLAIN = "prevalence", "stated_prevalence", "by", "near_copies", "notes"
_FLAGS = "malignant", "in_training", "recalibrated_on", "outside_range"


def pack(found: Validated) -> Tree:
    facts = {name: getattr(found, name) for name in _PLAIN}
    facts |= {"model": asdict(found.model), "data": asdict(found.data)}
    return {
        "facts": [json.dumps(facts)],
        "scores": found.scores,
        "drawn": found.drawn.astype(np.float32),
        "per_case": found.per_case._asdict(),
        **{name: getattr(found, name).astype(np.uint8) for name in _FLAGS},
    }


def unpack(details: Tree) -> Validated:
    facts = json.loads(details["facts"][0])
    return Validated(
        model=ModelAccount(**facts["model"]),
        data=DataSet(**facts["data"]),
        scores=details["scores"],
        drawn=details["drawn"].astype(np.float64),
        per_case=CaseInstability(**details["per_case"]),
        **{name: facts[name] for name in _PLAIN},
        **{name: details[name] > 0 for name in _FLAGS},
    )
