"""Image files in, scans and masks out. Whatever is wrong with a file becomes an `ImageError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from pydicom import Dataset

from sonocadx.imaging import dicom, pictures
from sonocadx.imaging.calibration import find_layout
from sonocadx.imaging.deidentify import blank_outside
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import ImageError, Scan


class Identity(NamedTuple):
    """Whose image this is, for grouping and joining in memory. Never store or show it."""

    patient_id: str = ""
    patient_name: str = ""
    accession: str = ""
    series: str = ""
    laterality: str = ""


NO_IDENTITY = Identity()


@dataclass(frozen=True)
class ImageFile:
    scan: Scan
    """The first frame."""
    frames: int
    simulated: bool
    identity: Identity


def read_image(path: Path) -> ImageFile:
    """Read a DICOM, PNG, JPEG, BMP or TIFF file, told apart by content and not by name."""
    with _plain_errors():
        if dicom.is_dicom(_first_bytes(path)):
            return _read_dicom(path)
        with pictures.open_picture(path) as picture:
            scan = Scan.whole(pictures.without_unused_colour(pictures.decode(picture)))
            return ImageFile(scan, getattr(picture, "n_frames", 1), False, NO_IDENTITY)


def read_mask(path: Path) -> Mask:
    """Read a picture of a filled outline. It may be empty."""
    with _plain_errors():
        if dicom.is_dicom(_first_bytes(path)):
            raise ImageError("a mask must be a PNG, JPEG, BMP or TIFF picture, not DICOM")
        with pictures.open_picture(path) as picture:
            return pictures.decode_mask(picture)


def write_mask(path: Path, mask: Mask) -> None:
    """Write an 8-bit PNG: 255 inside the outline, 0 outside."""
    try:
        Image.fromarray(np.where(mask, 255, 0).astype(np.uint8)).save(path, "PNG")
    except OSError as error:
        raise ImageError(f"the mask cannot be written ({error.strerror})") from None


def _read_dicom(path: Path) -> ImageFile:
    dataset = dicom.open_ultrasound(path)
    layout = find_layout(dataset)
    pixels = blank_outside(dicom.decode_first_frame(dataset), layout.shown)
    scan = Scan(pictures.without_unused_colour(pixels), layout.panes, layout.calibrated)
    return ImageFile(scan, dicom.count_frames(dataset), dicom.is_simulated(dataset), _identity(dataset))


def _identity(dataset: Dataset) -> Identity:
    def text(keyword: str) -> str:
        return str(dataset.get(keyword) or "").strip()

    return Identity(
        text("PatientID"),
        text("PatientName"),
        text("AccessionNumber"),
        text("SeriesInstanceUID"),
        text("ImageLaterality") or text("Laterality"),
    )


def _first_bytes(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise ImageError("not a regular file")
    with path.open("rb") as file:
        head = file.read(dicom.SIGNATURE_BYTES)
    if not head:
        raise ImageError("the file is empty")
    return head


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Decoders raise all sorts on damaged bytes, and quote paths and tag values: pass none of it on."""
    try:
        yield
    except ImageError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise ImageError(f"the file cannot be opened ({error.strerror})") from None
    except Exception:
        raise ImageError("the file is truncated or damaged") from None
