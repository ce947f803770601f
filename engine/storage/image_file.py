"""This module packs a scan into `images/<name>.h5`, and a loop's later frames into `<name>.<frame>.h5`."""

import hashlib
import json

import numpy as np

from sonocadx.engine.storage.columns import pairs, rows
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.scan import Pane, Pixels, Scan


def fingerprint(pixels: Pixels, before: str = "") -> str:
    """Hash the pixels alone, so that a picture is known in whatever file it comes.

    That of a loop runs through its frames: `before` is that of the earlier ones.
    """
    digest = hashlib.sha256(f"{before}{pixels.shape}".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()[:32]


def image_name(source: str, *treatment: object) -> str:
    """Name the pixels with this fingerprint or name, once they have these panes or blanked boxes."""
    return hashlib.sha256(json.dumps([source, *treatment]).encode()).hexdigest()[:32]


def image_file(name: str, frame: int = 0) -> str:
    return f"images/{name}.{frame:04d}.h5" if frame else f"images/{name}.h5"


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
