"""Sums up a lesion in a few numbers, which are the feature set `deep`."""

import numpy as np

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.networks import run_network
from sonocadx.imaging.opinion.crop import CLOSE, Lesion
from sonocadx.imaging.opinion.members import FOLDS, MEMBERS
from sonocadx.imaging.scan import Scan

NAMES = tuple(f"deep_{number}" for number in range(1, 17))
EMBEDDING_MEMBERS = MEMBERS[:FOLDS]
"""Between them, these have seen every training lesion."""


def embed(scan: Scan, outline: Mask) -> tuple[float, ...]:
    """Returns the first principal components of the networks' last layer, in SDs of the training views."""
    patch = Lesion(scan, outline).patch(CLOSE)
    parts = [run_network(f"opinion-member-{member}", patch)[1][0] for member in EMBEDDING_MEMBERS]
    return tuple(np.sum(parts, axis=0, dtype=float).tolist())
