"""This module reads image files as scans. Whatever is wrong with a file becomes an `ImageError`."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, cast

import numpy as np
from pydicom import dcmread

from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io import dicom, jpeg, pictures
from sonocadx.imaging.io.calibration import find_layout
from sonocadx.imaging.io.deidentify import (
    Tags,
    allowed_tags,
    blank_outside,
    identity,
    leaves_out_banner,
)
from sonocadx.imaging.io.identity import Identity
from sonocadx.imaging.io.opening import Readable as Readable
from sonocadx.imaging.io.opening import opened
from sonocadx.imaging.scan import Pixels, Scan


@dataclass(frozen=True)
class ImageFile:
    """An image file's frame comes with what is true of the whole file."""

    scan: Scan
    unblanked: Pixels
    frames: int
    blanked: bool = False
    """If so, the file says where its banners begin, and admits to no burned-in name."""
    simulated: bool = False
    identity: Identity = Identity()  # noqa: RUF009
    tags: Tags = Tags()  # noqa: RUF009
    warning: str = ""
    flow_boxes: tuple[Box, ...] = ()
    orientation: int = 1
    """This is the EXIF code by which the picture was turned. 1 is not at all."""


def read_frames(source: Readable) -> Generator[ImageFile, None, None]:
    """Read a DICOM, PNG, JPEG, BMP or TIFF file, told apart by content and not by name."""
    with opened(source) as (file, head):
        yield from _dicom_frames(file) if dicom.is_dicom(head) else _picture_frames(file)


def read_image(source: Readable) -> ImageFile:
    """Read the first frame."""
    with closing(read_frames(source)) as frames:
        return next(frames)


def read_dicomdir(path: Path) -> list[list[str]]:
    """Give the folders and the name of each file that a DICOMDIR lists."""
    with opened(path) as (file, _):
        records = dcmread(cast(BinaryIO, file)).DirectoryRecordSequence
        names = [record.ReferencedFileID for record in records if record.get("ReferencedFileID")]
        return [[name] if isinstance(name, str) else list(name) for name in names]


def _dicom_frames(file: IO[bytes]) -> Iterator[ImageFile]:
    image = dicom.open_image(file, ultrasound_only=True)
    dataset = image.dataset
    layout, whose, tags = find_layout(dataset), identity(dataset), allowed_tags(dataset)
    admits_text = str(dataset.get("BurnedInAnnotation")).upper() == "YES"
    for pixels in dicom.decode_frames(image):
        kept = pictures.without_unused_colour(blank_outside(pixels, layout.shown))
        yield ImageFile(
            scan=Scan(kept, layout.panes, layout.calibrated),
            unblanked=pixels,
            frames=dicom.count_frames(dataset),
            blanked=leaves_out_banner(layout.shown, dataset.Rows) and not admits_text,
            simulated=dicom.is_simulated(dataset),
            identity=whose,
            tags=tags,
            warning=layout.warning,
            flow_boxes=layout.flow,
        )


def _picture_frames(file: IO[bytes]) -> Iterator[ImageFile]:
    picture = pictures.open_picture(file)
    frames, orientation = pictures.count_frames(picture), pictures.orientation(picture)
    span, tags = pictures.span_of_pages(picture), Tags(lossy=pictures.is_lossy(picture))
    for page in pictures.pages(picture):
        pixels = pictures.decode(page, span)
        if page.format == "JPEG":
            file.seek(0)
            jpeg.refuse_padded(file.read(), np.asarray(page))
        scan = Scan.whole(pictures.without_unused_colour(pixels))
        yield ImageFile(scan, pixels, frames, tags=tags, orientation=orientation)
