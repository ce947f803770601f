"""Image files in, scans and masks out. Whatever is wrong with a file becomes an `ImageError`."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, cast

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pydicom import dcmread

from sonocadx.imaging.geometry import Box, Mask
from sonocadx.imaging.io import dicom, pictures
from sonocadx.imaging.io.calibration import find_layout
from sonocadx.imaging.io.deidentify import (
    Identity,
    Tags,
    allowed_tags,
    blank_outside,
    identity,
    leaves_out_banner,
)
from sonocadx.imaging.scan import ImageError, Pixels, Scan

Readable = Path | Callable[[], IO[bytes]]
"""A file, or what opens a member of an archive."""


@dataclass(frozen=True)
class ImageFile:
    """One frame, with what is true of the whole file."""

    scan: Scan
    unblanked: Pixels
    frames: int
    blanked: bool = False
    """Whether the file says where its picture ends and its banners begin."""
    simulated: bool = False
    identity: Identity = Identity()  # noqa: RUF009
    tags: Tags = Tags()  # noqa: RUF009
    warning: str = ""
    flow_boxes: tuple[Box, ...] = ()


def read_frames(source: Readable) -> Generator[ImageFile, None, None]:
    """Read a DICOM, PNG, JPEG, BMP or TIFF file, told apart by content and not by name."""
    with _opened(source) as (file, is_dicom):
        yield from _dicom_frames(file) if is_dicom else _picture_frames(file)


def read_image(source: Readable) -> ImageFile:
    """The first frame."""
    with closing(read_frames(source)) as frames:
        return next(frames)


def read_mask(source: Readable) -> Mask:
    """Read a picture of a filled outline. It may be empty."""
    with _opened(source) as (file, is_dicom):
        if is_dicom:
            raise ImageError("a mask must be a PNG, JPEG, BMP or TIFF picture, not DICOM")
        return pictures.decode_mask(pictures.open_picture(file))


def read_dicomdir(path: Path) -> list[list[str]]:
    """The folders and the name of each file that it lists."""
    with _opened(path) as (file, _):
        records = dcmread(cast(BinaryIO, file)).DirectoryRecordSequence
        names = [record.ReferencedFileID for record in records if record.get("ReferencedFileID")]
        return [[name] if isinstance(name, str) else list(name) for name in names]


def write_mask(path: Path, mask: Mask, comment: str = "") -> None:
    """Write an 8-bit PNG: 255 inside the outline, 0 outside."""
    info = PngInfo()
    if comment:
        info.add_text("Comment", comment)
    try:
        Image.fromarray(mask.astype(np.uint8) * 255).save(path, "PNG", compress_level=3, pnginfo=info)
    except OSError as error:
        raise ImageError(f"the mask cannot be written ({error.strerror})") from None


def _dicom_frames(file: IO[bytes]) -> Iterator[ImageFile]:
    image = dicom.open_ultrasound(file)
    dataset = image.dataset
    layout, frames = find_layout(dataset), dicom.count_frames(dataset)
    blanked = leaves_out_banner(layout.shown, dataset.Rows)
    header = dicom.is_simulated(dataset), identity(dataset), allowed_tags(dataset), layout.warning
    for pixels in dicom.decode_frames(image):
        kept = pictures.without_unused_colour(blank_outside(pixels, layout.shown))
        yield ImageFile(
            Scan(kept, layout.panes, layout.calibrated), pixels, frames, blanked, *header, layout.flow
        )


def _picture_frames(file: IO[bytes]) -> Iterator[ImageFile]:
    picture = pictures.open_picture(file)
    frames, size = pictures.count_frames(picture), picture.size
    span = pictures.span_of_pages(picture)
    for index in range(frames):
        picture.seek(index)
        if picture.size != size:
            raise ImageError("its pages differ in size, so they are not one loop")
        pixels = pictures.decode(picture, span)
        if picture.format == "JPEG":
            file.seek(0)
            pictures.refuse_padded_jpeg(file.read(), np.asarray(picture))
        yield ImageFile(Scan.whole(pictures.without_unused_colour(pixels)), pixels, frames)


@contextmanager
def _opened(source: Readable) -> Iterator[tuple[IO[bytes], bool]]:
    """Decoders raise all sorts on damaged bytes, and quote paths and tag values: pass none of it on."""
    try:
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise ImageError("not a regular file")
        with source.open("rb") if isinstance(source, Path) else source() as file:
            if not (head := file.read(dicom.HEAD_BYTES)):
                raise ImageError("the file is empty")
            file.seek(0)
            yield file, dicom.is_dicom(head)
    except ImageError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise ImageError(f"the file cannot be opened ({error.strerror})") from None
    except Exception:
        raise ImageError("the file is truncated or damaged") from None
