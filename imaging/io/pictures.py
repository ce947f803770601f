"""This module decodes PNG, JPEG, BMP and TIFF pictures to 8-bit pixels."""

import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from sonocadx.imaging.io.limits import TOO_LARGE, check_size
from sonocadx.imaging.scan import ImageError, Pixels

FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
_OVERSHOOT = 0.1

Span = tuple[float, float]
"""A span is the least and the greatest stored value."""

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
    """Count the pages. A JPEG's further pictures are previews."""
    return getattr(picture, "n_frames", 1) if picture.format in ("TIFF", "PNG") else 1


def pages(picture: Image.Image) -> Iterator[Image.Image]:
    """Turn the picture to each of its pages."""
    shape = upright_shape(picture)
    for index in range(count_frames(picture)):
        picture.seek(index)
        if upright_shape(picture) != shape:
            raise ImageError("its pages differ in size, so they are not one loop")
        yield picture
    picture.seek(0)


def orientation(picture: Image.Image) -> int:
    """Give the EXIF code by which `decode` turns the picture."""
    code = picture.getexif().get(ExifTags.Base.Orientation, 1)
    return int(code) if code in range(2, 9) else 1


def upright_shape(picture: Image.Image) -> tuple[int, int]:
    # Pillow turns a TIFF by itself.
    on_its_side = orientation(picture) > 4 and picture.format != "TIFF"
    return picture.size if on_its_side else (picture.height, picture.width)


def is_lossy(picture: Image.Image) -> bool:
    return picture.format in ("JPEG", "MPO") or "jpeg" in str(picture.info.get("compression"))


def span_of_pages(picture: Image.Image) -> Span | None:
    """Give the span of a loop of over 8 bits, which would flicker if each frame were scaled by itself."""
    if count_frames(picture) == 1 or not picture.mode.startswith(("I", "F")):
        return None
    return span_of(map(np.asarray, pages(picture)))


def span_of(frames: Iterable[NDArray[Any]]) -> Span:
    finite = (np.nan_to_num(frame, posinf=0, neginf=0) for frame in frames)
    lows, highs = zip(*((float(frame.min()), float(frame.max())) for frame in finite), strict=True)
    return min(lows), max(highs)


def decode(picture: Image.Image, span: Span | None = None) -> Pixels:
    """Give the current page the right way up, as grey or RGB. What is transparent is black."""
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith(("I", "F")):
        return to_8_bits(np.asarray(upright), span=span)
    if upright.has_transparency_data:
        upright = upright.convert("RGBA")
        if upright.getchannel("A").getextrema()[0] != 255:
            upright = Image.alpha_composite(Image.new("RGBA", upright.size, "black"), upright)
    return np.asarray(upright.convert("L" if upright.mode in ("1", "L") else "RGB"))


def to_8_bits(values: NDArray[Any], most_bits: int | None = None, span: Span | None = None) -> Pixels:
    """Map the range of a bit depth onto 0–255, with no window. Negative values shift it by half.

    Wide containers often hold narrower data, so the depth is the least even one, from 8, that fits `span`,
    which for a still is its own. Floating-point values within 0–1 are fractions of white.
    """
    if values.dtype == np.uint8 and most_bits == 8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    low, high = span or (float(levels.min()), float(levels.max()))
    if values.dtype.kind == "f":
        # Filtering and resampling overshoot a little, which makes a picture neither signed nor deeper.
        low = 0 if low > -_OVERSHOOT * high else low
        high /= 1 + _OVERSHOOT
    if values.dtype.kind == "f" and max(high, -low / (1 + _OVERSHOOT)) <= 1:
        white = 2.0 if low < 0 else 1.0
        middle = white / 2
    else:
        needed = int(high if low >= 0 else 2 * max(high, -low - 1)).bit_length()
        bits = max(8, needed + needed % 2)
        bits = min(bits, most_bits or bits)
        white, middle = 2.0**bits - 1, 2.0 ** (bits - 1)
    if low < 0:
        levels += middle
    eight_bit: Pixels = np.rint(levels * (255 / white)).clip(0, 255).astype(np.uint8)
    return eight_bit


def without_unused_colour(pixels: Pixels) -> Pixels:
    """Keep one channel if the three differ by no more than the rounding of a colour conversion."""
    if pixels.ndim == 2:
        return pixels
    # A few rows are enough to show most colour.
    return _green(pixels) if _is_grey(pixels[::16]) and _is_grey(pixels) else pixels


def channels(pixels: Pixels) -> list[Pixels]:
    """Give red, green and blue, each contiguous: NumPy is many times slower along the short last axis."""
    return [np.asarray(channel) for channel in Image.fromarray(pixels).split()]


def brightest(pixels: Pixels) -> Pixels:
    """Give each pixel's highest channel, in which a mark of a full colour is as bright as a white one."""
    return pixels if pixels.ndim == 2 else np.maximum.reduce(channels(pixels))


def _green(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels[..., 1])


def _is_grey(pixels: Pixels) -> bool:
    red, green, blue = channels(pixels)
    return all((np.maximum(other, green) - np.minimum(other, green)).max() <= 2 for other in (red, blue))
