"""This module decodes a DICOM file's JPEG frames, and finds JPEG streams that were cut short."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile

from sonocadx.imaging.scan import TRUNCATED, WRONG_SIZE, ImageError, Pixels

END_OF_IMAGE = b"\xff\xd9"
_GREY_WITHIN = 4


def decode_frame(frame: bytes, shape: tuple[int, int], tagged_rgb: bool) -> Pixels:
    """Decode to grey or RGB. libjpeg turns YBR into RGB several times faster than pydicom does."""
    picture = JpegImageFile(io.BytesIO(frame))
    if picture.size != shape[::-1]:
        raise ImageError(WRONG_SIZE)
    mistaken = picture.mode == "RGB" and _is_taken_for_ybr(picture) and _holds_rgb(frame, tagged_rgb)
    if mistaken:
        picture.draft("YCbCr", picture.size)  # Asking for YBR leaves the stored values alone.
    refuse_padded(frame, pixels := np.asarray(picture))
    if mistaken and np.ptp(np.asarray(picture.reduce(8)), axis=2).max() <= _GREY_WITHIN:
        # Green and blue were compressed as coarsely as colour is, which speckles a grey picture.
        return pixels[..., [0, 0, 0]]
    return pixels


def _is_taken_for_ybr(picture: JpegImageFile) -> bool:
    """Follow libjpeg's rule for the colours of a stream."""
    if "jfif" in picture.info:
        return True
    if "adobe" in picture.info:
        return bool(picture.info.get("adobe_transform"))
    return picture.layer[0][0] != ord("R")


def _holds_rgb(frame: bytes, tagged_rgb: bool) -> bool:
    """Tell RGB from YBR by the samples, as both the DICOM tag and the stream's markers can be wrong.

    Most of a scan is grey: three equal samples in RGB, and two of 128 in YBR.
    """
    picture = JpegImageFile(io.BytesIO(frame))
    if any(component[1:3] != (1, 1) for component in picture.layer):  # Only YBR is subsampled.
        return False
    marked_ybr = bool({"jfif", "adobe"} & picture.info.keys())
    picture.draft("YCbCr", (picture.width // 8 + 1, picture.height // 8 + 1))
    samples = np.asarray(picture).astype(int)
    grey_as_rgb = np.mean(np.ptp(samples, axis=2) <= _GREY_WITHIN)
    grey_as_ybr = np.mean(np.abs(samples[..., 1:] - 128).max(axis=2) <= _GREY_WITHIN)
    if abs(grey_as_rgb - grey_as_ybr) > 0.2:
        return bool(grey_as_rgb > grey_as_ybr)
    return tagged_rgb and not marked_ybr


def refuse_padded(stream: bytes, decoded: NDArray[Any]) -> None:
    """Refuse a stream that was cut and then closed: libjpeg fills the rest with mid grey, without a word.

    Only such a stream reads on into bytes that are put before its end marker.
    """
    if np.abs(decoded[-1, -1].astype(int) - 128).max() > 2:
        return
    # Any marker may follow fill bytes of FF.
    longer = stream[: stream.rindex(END_OF_IMAGE)].rstrip(b"\xff") + b"\x5a\xa5" * 2048 + END_OF_IMAGE
    if JpegImageFile(io.BytesIO(stream)).tobytes() != JpegImageFile(io.BytesIO(longer)).tobytes():
        raise ImageError(TRUNCATED)
