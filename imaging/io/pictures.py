"""PNG, JPEG, BMP and TIFF pictures as 8-bit pixels or as masks."""

import io
import warnings
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.io.limits import TOO_LARGE, check_size
from sonocadx.imaging.scan import TRUNCATED, ImageError, Pixels

FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
MOST_LABELS = 8

Span = tuple[float, float]
"""The least and the greatest stored value."""

# Pillow's warnings quote metadata. A standing filter is safe across threads; catch_warnings is not.
warnings.filterwarnings("ignore", module=r"PIL\.")


def open_picture(file: IO[bytes]) -> Image.Image:
    """Read the header alone, so that an oversized picture is refused before it fills the memory."""
    try:
        picture = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        raise ImageError("not a readable DICOM, PNG, JPEG, BMP or TIFF image") from None
    except Image.DecompressionBombError:
        raise ImageError(TOO_LARGE) from None
    check_size(picture.height, picture.width, count_frames(picture))
    return picture


def count_frames(picture: Image.Image) -> int:
    """A JPEG's further pictures are previews."""
    return getattr(picture, "n_frames", 1) if picture.format in ("TIFF", "PNG") else 1


def span_of_pages(picture: Image.Image) -> Span | None:
    """Of a loop of more than 8 bits, which would flicker if each frame were scaled by itself."""
    if count_frames(picture) == 1 or not picture.mode.startswith(("I", "F")):
        return None

    def page(index: int) -> NDArray[Any]:
        picture.seek(index)
        check_size(picture.height, picture.width, count_frames(picture))
        return np.asarray(picture)

    return span_of(map(page, range(count_frames(picture))))


def span_of(frames: Iterable[NDArray[Any]]) -> Span:
    finite = (np.nan_to_num(frame, posinf=0, neginf=0) for frame in frames)
    lows, highs = zip(*((float(frame.min()), float(frame.max())) for frame in finite), strict=True)
    return min(lows), max(highs)


def decode(picture: Image.Image, span: Span | None = None) -> Pixels:
    """The current frame the right way up, as grey or RGB. What is transparent is black."""
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith(("I", "F")):
        return to_8_bits(np.asarray(upright), span=span)
    if upright.has_transparency_data:
        upright = upright.convert("RGBA")
        if upright.getchannel("A").getextrema()[0] != 255:
            upright = Image.alpha_composite(Image.new("RGBA", upright.size, "black"), upright)
    return np.asarray(upright.convert("L" if upright.mode in ("1", "L") else "RGB"))


def refuse_padded_jpeg(stream: bytes, decoded: NDArray[Any]) -> None:
    """Given a stream that was cut and then closed, libjpeg fills the rest with mid grey, without a word.

    Only such a stream reads on into bytes that are put before its end marker.
    """
    if np.abs(decoded[-1, -1].astype(int) - 128).max() > 2:
        return
    longer = stream[: stream.rindex(b"\xff\xd9")] + b"\x5a\xa5" * 2048 + b"\xff\xd9"
    if len({Image.open(io.BytesIO(one), formats=["JPEG"]).tobytes() for one in (stream, longer)}) > 1:
        raise ImageError(TRUNCATED)


def to_8_bits(values: NDArray[Any], most_bits: int | None = None, span: Span | None = None) -> Pixels:
    """Map the range of a bit depth onto 0–255, with no window. Negative values shift it by half.

    Wide containers often hold narrower data, so the depth is the least even one, from 8, that fits `span`,
    which for a still is its own. Floating-point values within 0–1 are fractions of white.
    """
    if values.dtype == np.uint8 and most_bits == 8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    low, high = span or (float(levels.min()), float(levels.max()))
    if values.dtype.kind == "f" and low >= 0 and high <= 1:
        bits = 1
    else:
        needed = int(high if low >= 0 else 2 * max(high, -low - 1)).bit_length()
        bits = max(8, needed + needed % 2)
        bits = min(bits, most_bits or bits)
    if low < 0:
        levels += 2.0 ** (bits - 1)
    eight_bit: Pixels = np.rint(levels * (255 / (2**bits - 1))).clip(0, 255).astype(np.uint8)
    return eight_bit


def without_unused_colour(pixels: Pixels) -> Pixels:
    """One channel of a picture whose three differ by no more than the rounding of a colour conversion."""
    if pixels.ndim == 2:
        return pixels
    # A few rows are enough to show most colour.
    return _green(pixels) if _is_grey(pixels[::16]) and _is_grey(pixels) else pixels


def channels(pixels: Pixels) -> list[Pixels]:
    """Red, green and blue, each contiguous: NumPy is many times slower along the short last axis."""
    return [np.asarray(channel) for channel in Image.fromarray(pixels).split()]


def _green(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels[..., 1])


def _is_grey(pixels: Pixels) -> bool:
    red, green, blue = channels(pixels)
    return all((np.maximum(other, green) - np.minimum(other, green)).max() <= 2 for other in (red, blue))


def decode_mask(picture: Image.Image) -> Mask:
    """What stands out from the background, which is the darkest level unless a light one surrounds it."""
    pixels = decode(picture)
    levels = np.maximum.reduce(channels(pixels)) if pixels.ndim == 3 else pixels
    if not levels.any() and picture.has_transparency_data:
        # Black paint on a clear sheet. An opaque black sheet is an empty mask.
        alpha = np.asarray(ImageOps.exif_transpose(picture).convert("RGBA").getchannel("A"))
        levels = alpha - alpha.min()
    present = np.flatnonzero(Image.fromarray(levels).histogram()).astype(np.uint8)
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
