"""This module tells the painted classes of a mask from its ground, whatever their colours or values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.io import pictures
from sonocadx.imaging.scan import ImageError

MOST_CLASSES = 8
# A large lesion in a tight crop takes much of the border, and black is then still the ground.
_LEAST_BLACK_BORDER = 0.25


def classes_of_picture(picture: Image.Image) -> dict[str, Mask]:
    if picture.mode.startswith(("I", "F")):
        return classes_in(np.asarray(ImageOps.exif_transpose(picture)))
    values = pictures.decode(picture)
    if not values.any() and picture.has_transparency_data:
        # Black paint on a clear sheet. An opaque black sheet is an empty mask.
        alpha = np.asarray(ImageOps.exif_transpose(picture).convert("RGBA").getchannel("A"))
        values = alpha - alpha.min()
    return classes_in(values, lossy=picture.format == "JPEG")


def classes_in(values: NDArray[Any], lossy: bool = False) -> dict[str, Mask]:
    """Give the pixels of each class, named by its value or as #rrggbb. Blurred edges make one class."""
    coloured = values.ndim == 3
    codes = _colour_codes(values) if coloured else np.nan_to_num(values)
    if not codes.any():
        return {}
    ground = _ground(codes)
    painted = np.unique(codes[codes != ground])
    if not len(painted):
        return {"": np.ones(codes.shape, bool)}
    if len(painted) < MOST_CLASSES and not lossy:
        return {f"#{code:06x}" if coloured else f"{code:g}": codes == code for code in painted.tolist()}
    contrast = np.abs(np.nan_to_num(values).astype(np.float32) - values[codes == ground][0])
    return {"": _cut_soft_edges(contrast.max(axis=2) if coloured else contrast)}


def _colour_codes(pixels: NDArray[Any]) -> NDArray[np.int32]:
    red, green, blue = (pixels[..., channel].astype(np.int32) for channel in range(3))
    return red << 16 | green << 8 | blue


def _ground(codes: NDArray[Any]) -> Any:
    """The ground is what most of the border shows."""
    border = np.concatenate([codes[0], codes[-1], codes[:, 0], codes[:, -1]])
    if np.mean(border == 0) >= _LEAST_BLACK_BORDER:
        return 0
    present, counts = np.unique(border, return_counts=True)
    return present[counts.argmax()]


def _cut_soft_edges(contrast: NDArray[Any]) -> Mask:
    """Cut at half the fill's contrast. Smoothing and JPEG leave in-between levels along the edge alone."""
    fill = float(np.median(contrast[contrast > contrast.max() / 2]))
    mask: Mask = contrast > fill / 2
    between = np.mean((contrast > 0.15 * fill) & (contrast < 0.85 * fill))
    if between > np.clip(0.5 * mask.mean(), 0.01, 0.1):
        raise ImageError("not a mask: it has shades of grey where a filled outline was expected")
    return mask
