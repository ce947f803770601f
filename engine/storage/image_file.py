"""`images/<hash>.h5`."""

import hashlib

import numpy as np

from sonocadx.engine.storage.columns import pairs, rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.scan import Pane, Scan


def image_name(scan: Scan) -> str:
    """From the pixels alone, so that one picture has one name in whatever file it came."""
    return hashlib.sha256(repr(scan.pixels.shape).encode() + scan.pixels.tobytes()).hexdigest()[:32]


def pack_scan(scan: Scan) -> Tree:
    return {
        "pixels": scan.pixels,
        "panes": np.array([pane.box for pane in scan.panes], np.int64),
        "spacing_mm": pairs(pane.spacing for pane in scan.panes),
        "calibrated": int(scan.calibrated),
    }


def unpack_scan(tree: Tree) -> Scan:
    panes = tuple(Pane(Box(*box), Spacing(*spacing)) for box, spacing in rows(tree, "panes spacing_mm"))
    return Scan(tree["pixels"], panes, bool(tree["calibrated"]))
