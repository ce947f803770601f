"""The parts of a picture that moved the score are shown as a tint over it."""

import numpy as np

from sonocadx.engine.frozen_model.views import OpenView
from sonocadx.imaging.scan import Pixels

_TOWARDS_MALIGNANT, _TOWARDS_BENIGN = (240, 140, 0), (50, 150, 255)
_MOST_OPAQUE = 0.55
_FULL_LOG_ODDS = 2.0
"""Weaker evidence stays faint, even where it is the strongest in the picture."""


def evidence_tint(view: OpenView) -> Pixels | None:
    """Give red, green, blue and opacity for each pixel, or None if the networks judged nothing here."""
    networks = view.outlined.examination.networks if view.outlined else None
    if networks is None or networks.refusal:
        return None
    evidence = networks.evidence.on(view.picture.scan.shape)
    tint = np.empty((*evidence.shape, 4), np.uint8)
    tint[..., :3] = np.where(evidence[..., None] > 0, _TOWARDS_MALIGNANT, _TOWARDS_BENIGN)
    strength = np.abs(evidence)
    # Squared, so that the strongest parts stand out from an even wash.
    tint[..., 3] = 255 * _MOST_OPAQUE * (strength / max(strength.max(), _FULL_LOG_ODDS)) ** 2
    return tint
