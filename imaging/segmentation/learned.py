"""A lesion's outline from one click, by a small neural network. docs/outline-model.md is its model card.

The network looks several times, each time at a patch sized to what it last saw, so it needs no scale.
"""

import os
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.special import expit

from sonocadx.imaging.geometry import Point
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.horsch import Segmentation
from sonocadx.imaging.segmentation.patch import Patch, lesion_cells, network_input
from sonocadx.imaging.segmentation.raster import one_piece
from sonocadx.imaging.segmentation.sampling import Greys, Sampler, reduced_pane

MEMBERS = range(5)


def fold_of(case_number: int) -> int:
    """The one member that was trained without this patient of the BrEaST data."""
    return case_number % len(MEMBERS)


def outline_lesion(scan: Scan, click: Point, members: Sequence[int] = MEMBERS) -> Segmentation:
    """One filled region at the click, inside its pane. Raises ImageError for a click outside the tissue."""
    box, spacing = scan.pane_at(click)
    grey, factor, centre = reduced_pane(scan, box, click)
    picture, pixel = Sampler(grey), np.array(spacing)

    patch = Patch.first(centre, picture.shape, pixel)
    for member in members[0], members[-1]:
        patch = Patch.around(centre, patch.reach(lesion_cells(_look(picture, patch, [member]))), pixel)
    chances = _look(picture, patch, members)

    rows, columns = ((np.arange(count) + 0.5) / factor - 0.5 for count in scan.grey[box.slices].shape)
    lesion = patch.spread(
        chances * ndimage.binary_dilation(lesion_cells(chances), iterations=2), rows, columns
    )
    mask = np.zeros(scan.shape, bool)
    mask[box.slices] = one_piece(lesion >= min(0.5, lesion.max() / 2))
    return Segmentation(mask, ())


def _look(picture: Sampler, patch: Patch, members: Sequence[int]) -> Greys:
    """The members' mean probability that each cell lies in the lesion."""
    tissue = patch.tissue(picture)
    inputs = {"patch": network_input(patch.read(picture), tissue)[None]}
    inputs["half"], inputs["quarter"] = _session("trunk").run(None, inputs)
    logits = [_session(f"member-{member}").run(None, inputs)[0][0, 0] for member in members]
    chances: Greys = expit(logits).mean(axis=0) * tissue
    return chances


@cache
def _session(part: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Views are outlined side by side, and one thread each gives the same sums on any number of cores.
    options.intra_op_num_threads = 1
    model = (files("sonocadx.resources") / "models" / f"outline-{part}.onnx").read_bytes()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
