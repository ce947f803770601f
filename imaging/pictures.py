"""PNG, JPEG, BMP and TIFF pictures as 8-bit pixels or as masks."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import MAX_PIXELS, ImageError, Pixels

FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
TOO_LARGE = f"the image has more than {MAX_PIXELS // 1_000_000} million pixels"
MOST_LABELS = 8

# Pillow's warnings quote metadata. A standing filter is safe across threads; catch_warnings is not.
warnings.filterwarnings("ignore", module=r"PIL\.")


def open_picture(path: Path) -> Image.Image:
    """Read the header alone, so that an oversized picture is refused before it fills the memory."""
    try:
        picture = Image.open(path, formats=FORMATS)
    except UnidentifiedImageError:
        raise ImageError("not a readable DICOM, PNG, JPEG, BMP or TIFF image") from None
    except Image.DecompressionBombError:
        raise ImageError(TOO_LARGE) from None
    if picture.width * picture.height > MAX_PIXELS:
        picture.close()
        raise ImageError(TOO_LARGE)
    return picture


def decode(picture: Image.Image) -> Pixels:
    """The first frame the right way up, as grey or RGB. What is transparent is black."""
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith(("I", "F")):
        return to_8_bits(np.asarray(upright))
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "black"), upright.convert("RGBA"))
    return np.array(upright.convert("L" if upright.mode in ("1", "L") else "RGB"))


def to_8_bits(values: NDArray[Any], bits: int | None = None) -> Pixels:
    """Map the range of `bits` bits onto 0–255, with no window. Negative values shift it by half.

    Wide containers often hold narrower data, so the default is the least even depth, from 8, that fits.
    Floating-point values within 0–1 are fractions of white.
    """
    levels = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    low, high = float(levels.min()), float(levels.max())
    if values.dtype.kind == "f" and low >= 0 and high <= 1:
        bits = 1
    elif bits is None:
        needed = int(high if low >= 0 else 2 * max(high, -low - 1)).bit_length()
        bits = max(8, needed + needed % 2)
    if low < 0:
        levels += 2.0 ** (bits - 1)
    eight_bit: Pixels = np.rint(levels * (255 / (2**bits - 1))).clip(0, 255).astype(np.uint8)
    return eight_bit


def without_unused_colour(pixels: Pixels) -> Pixels:
    """One channel of a picture whose three differ by no more than the rounding of a colour conversion."""
    if pixels.ndim == 2:
        return pixels
    red, green, blue = np.moveaxis(pixels.astype(np.int16), 2, 0)
    is_grey = max(np.abs(red - green).max(), np.abs(blue - green).max()) <= 2
    return green.astype(np.uint8) if is_grey else pixels


def decode_mask(picture: Image.Image) -> Mask:
    """What stands out from the background, which is the darkest level unless a light one surrounds it."""
    pixels = decode(picture)
    levels = pixels.max(axis=2) if pixels.ndim == 3 else pixels
    if not levels.any() and picture.has_transparency_data:
        # Black paint on a clear sheet. An opaque black sheet is an empty mask.
        alpha = np.asarray(ImageOps.exif_transpose(picture).convert("RGBA").getchannel("A"))
        levels = alpha - alpha.min()
    present = np.unique(levels)
    if len(present) == 1:
        return levels > 0
    levels = levels - present[0]
    exact = len(present) <= MOST_LABELS and picture.format != "JPEG"
    mask = levels > 0 if exact else _threshold_soft_edges(levels)
    return ~mask if mask[[0, -1]].all() and mask[:, [0, -1]].all() else mask


def _threshold_soft_edges(levels: Pixels) -> Mask:
    """Cut at half the fill's level. Smoothing and JPEG leave in-between levels along the edge alone."""
    fill = float(np.median(levels[levels > levels.max() / 2]))
    mask = levels > fill / 2
    between = np.mean((levels > 0.15 * fill) & (levels < 0.85 * fill))
    if between > np.clip(0.5 * mask.mean(), 0.01, 0.1):
        raise ImageError("not a mask: it has shades of grey where a filled outline was expected")
    return mask
