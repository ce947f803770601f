"""This module turns `Retrainings` into a tree that a result can store, and back."""

import numpy as np

from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.stats.instability import CaseInstability
from sonocadx.engine.storage.hdf5 import Tree


def pack_retrainings(retrainings: Retrainings) -> Tree:
    tree: Tree = {
        "model": retrainings.model,
        "cases": list(retrainings.cases),
        "patients": list(retrainings.patients),
        "threshold": float(retrainings.threshold),
        "risks": int(retrainings.risks),
        "per_case": retrainings.per_case._asdict(),
        "drawn": retrainings.drawn,
    }
    if retrainings.malignant is not None:
        tree["malignant"] = retrainings.malignant.astype(np.uint8)
    return tree


def unpack_retrainings(tree: Tree) -> Retrainings:
    return Retrainings(
        model=tree["model"],
        cases=tuple(tree["cases"]),
        patients=tuple(tree["patients"]),
        malignant=tree["malignant"].astype(bool) if "malignant" in tree else None,
        threshold=float(tree["threshold"]),
        risks=bool(tree["risks"]),
        per_case=CaseInstability(**tree["per_case"]),
        drawn=tree["drawn"],
    )
