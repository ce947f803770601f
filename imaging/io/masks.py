"""This module reads the lesions that a mask file outlines on an image, and writes masks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, bounding_box
from sonocadx.imaging.io import dicom, mask_formats
from sonocadx.imaging.io.mask_formats import Decoded, Layer
from sonocadx.imaging.io.opening import Readable, opened
from sonocadx.imaging.io.read import ImageFile
from sonocadx.imaging.scan import ImageError

MOST_LESIONS = 20
MOST_COVERED = 0.9
LEAST_PIXELS = 16
# A piece this much smaller than the largest is a slip of the brush.
_SPECK_SHARE = 0.01
# A lesion may have a small hole. With this much of it hollow, it was drawn as a line.
_HOLLOW_SHARE = 0.25
# A piece that is longer than this many times its width is a stroke of the brush.
_LONGEST_LESION = 10
_TOUCHING = np.ones((3, 3), bool)


class MaskedLesion(NamedTuple):
    """A masked lesion is one filled outline of a mask file."""

    mask: Mask
    label: str
    """This is its class: a value, #rrggbb, a segment's number, or labelme's label, which is free text."""


class MaskFile(NamedTuple):
    """This is what a mask file outlines on its image."""

    lesions: tuple[MaskedLesion, ...]
    """There is at least one, and the largest comes first."""
    frame: int
    """This is the frame of a loop, counted from 0."""
    notes: tuple[str, ...]
    """These say what the user should know, each to follow the file's name."""


class MaskLink(NamedTuple):
    """A link is what a mask file says of its image. Both fields are empty if it says nothing."""

    image_uids: frozenset[str] = frozenset()
    """These are compared with `Identity.instance`."""
    image_name: str = ""


def mask_link(source: Readable) -> MaskLink | None:
    """Recognise DICOM SEG, NIfTI, NRRD and labelme files, which are never scans. Give None for the rest."""
    with suppress(ImageError), opened(source) as (file, head):
        if dicom.is_dicom(head):
            header = mask_formats.read_header(file)
            if header.get("Modality") == "SEG":
                return MaskLink(image_uids=mask_formats.referenced_images(header))
        elif mask_formats.is_json(head):
            path = mask_formats.read_labelme(file).get("imagePath") or ""
            return MaskLink(image_name=PureWindowsPath(path).name)
        elif mask_formats.is_volume(head):
            return MaskLink()
    return None


def read_mask(source: Readable) -> Mask:
    """Read all that a mask file paints, as it is painted. It may be empty."""
    with opened(source) as (file, head):
        decoded = mask_formats.decode(file, head, None)
        painted = np.zeros(decoded.shape, bool)
        for layer in decoded.layers:
            painted |= layer.mask
        return painted


def read_lesions(source: Readable, image: ImageFile) -> MaskFile:
    """Read the filled outlines of a mask file, and refuse one that cannot belong to `image`."""
    with opened(source) as (file, head):
        decoded = mask_formats.decode(file, head, image.scan.shape)
        notes = _check_fit(decoded, image)
        layers, outlined_frames = _largest_frame(decoded)
    frame = layers[0].frame
    if not 0 <= frame < image.frames:
        raise ImageError(f"the mask is of frame {frame + 1}, which its image does not have")
    if outlined_frames > 1:
        notes.append(f"it outlines {outlined_frames} frames; frame {frame + 1}, the largest, is used")
    lesions = _separate(layers, notes)
    if sum(lesion.mask.mean() for lesion in lesions) > MOST_COVERED:
        raise ImageError("the mask covers nearly the whole image")
    return MaskFile(tuple(lesions), frame, tuple(dict.fromkeys(notes)))


def write_mask(path: Path, mask: Mask, comment: str = "") -> None:
    """Write an 8-bit PNG: 255 inside the outline, 0 outside."""
    info = PngInfo()
    if comment:
        info.add_text("Comment", comment)
    try:
        Image.fromarray(mask.astype(np.uint8) * 255).save(path, "PNG", compress_level=3, pnginfo=info)
    except OSError as error:
        raise ImageError(f"the mask cannot be written ({error.strerror})") from None


def _check_fit(decoded: Decoded, image: ImageFile) -> list[str]:
    """Refuse a mask of another size, and give a note for each doubt that remains."""
    if decoded.shape != image.scan.shape:
        sizes = [f"{columns} × {rows}" for rows, columns in (decoded.shape, image.scan.shape)]
        raise ImageError(f"the mask is {sizes[0]} pixels but its image is {sizes[1]}")
    if decoded.pages not in (None, 1, image.frames):
        raise ImageError(f"the mask has {decoded.pages} pages but its image has {image.frames}")
    notes = [decoded.note] if decoded.note else []
    if decoded.orientation != image.orientation:
        notes.append("only one of the image and its mask is stored turned, so the mask may not fit")
    if decoded.image_uids and image.identity.instance not in decoded.image_uids:
        notes.append("it refers to another DICOM image, so it may not fit")
    if decoded.pages == 1 and image.frames > 1:
        notes.append("it does not say which frame of the loop it outlines, so the first is used")
    return notes


def _largest_frame(decoded: Decoded) -> tuple[list[Layer], int]:
    """Give the layers of the frame with the most paint, and the number of painted frames."""
    layers = (layer for layer in decoded.layers if layer.mask.any())
    # Pages come in order and are let go one by one. Segments come in any order.
    ordered = layers if decoded.pages else sorted(layers, key=lambda layer: layer.frame)
    largest: list[Layer] = []
    painted_frames = 0
    for _, group in groupby(ordered, key=lambda layer: layer.frame):
        largest = max(largest, list(group), key=lambda frame: sum(layer.mask.sum() for layer in frame))
        painted_frames += 1
    if not largest:
        raise ImageError("the mask is empty")
    return largest, painted_frames


def _separate(layers: Sequence[Layer], notes: list[str]) -> list[MaskedLesion]:
    """Cut the paint into lesions, and add to `notes` what was filled or dropped."""
    painted = np.logical_or.reduce([layer.mask for layer in layers])
    window = bounding_box(painted).slices
    numbered, count = ndimage.label(ndimage.binary_fill_holes(painted[window]), _TOUCHING)
    areas = np.bincount(numbered.ravel())[1:]
    kept = np.flatnonzero(areas >= max(LEAST_PIXELS, _SPECK_SHARE * areas.max())) + 1
    if not len(kept):
        raise ImageError(f"the mask is nearly empty: no piece of it has {LEAST_PIXELS} pixels")
    if len(kept) > MOST_LESIONS:
        raise ImageError(f"not a mask: it has more than {MOST_LESIONS} separate pieces")
    if len(kept) < count:
        notes.append("stray specks were dropped from it")
    lesions: list[MaskedLesion] = []
    for number in kept:
        piece = np.zeros_like(painted)
        piece[window] = numbered == number
        if _is_a_line(piece[window]):
            raise ImageError("the mask holds a line that is not closed")
        if painted[piece].mean() < 1 - _HOLLOW_SHARE:
            notes.append("it is drawn as a line, which was filled")
        else:
            piece &= painted
        lesions += _by_class(piece, layers)
    return sorted(lesions, key=lambda lesion: -lesion.mask.sum())


def _is_a_line(piece: Mask) -> bool:
    width = 2 * ndimage.distance_transform_edt(np.pad(piece, 1)).max()
    return bool(piece.sum() > _LONGEST_LESION * width**2)


def _by_class(piece: Mask, layers: Sequence[Layer]) -> Iterator[MaskedLesion]:
    """Classes side by side are lesions that touch. One within another, such as a rim and a core, is not."""
    parts = [MaskedLesion(part, layer.label) for layer in layers if (part := layer.mask & piece).any()]
    if len(parts) > 1:
        filled = [MaskedLesion(ndimage.binary_fill_holes(part.mask), part.label) for part in parts]
        solid = all(ndimage.label(part.mask, _TOUCHING)[1] == 1 for part in filled)
        areas = [part.mask.sum() for part in filled]
        if solid and min(areas) >= LEAST_PIXELS and max(areas) < MOST_COVERED * piece.sum():
            yield from filled
            return
    yield MaskedLesion(piece, max(parts, key=lambda part: part.mask.sum()).label)
