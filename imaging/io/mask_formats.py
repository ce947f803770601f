"""This module decodes mask files: pictures, DICOM, DICOM SEG, NIfTI, NRRD and labelme's JSON."""

import bz2
import gzip
import io
import json
import logging
import math
from collections.abc import Iterable, Iterator
from typing import IO, Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydicom import Dataset, dcmread
from pydicom.pixels.utils import iter_pixels

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.io import dicom, pictures
from sonocadx.imaging.io.limits import check_volume
from sonocadx.imaging.io.mask_colours import classes_in, classes_of_picture
from sonocadx.imaging.scan import ImageError

Shape = tuple[int, int]

_MOST_JSON_BYTES = 100_000_000
_MOST_SHAPES = 200
_MOST_BYTES_A_PIXEL = 8
_UNPACKERS: dict[str, Any] = {"gz": gzip.open, "gzip": gzip.open, "bz2": bz2.open, "bzip2": bz2.open}
_GZIP = b"\x1f\x8b"
_TRANSPOSED = "its rows and columns were swapped to fit the image; check that it lies on the lesion"
_REORIENTED = "it is stored mirrored or turned, so it may not fit; check that it lies on the lesion"

# nibabel prints what it thinks of a header.
logging.getLogger("nibabel.global").disabled = True


class Layer(NamedTuple):
    """A layer is what a mask file marks as one class on one frame."""

    mask: Mask
    label: str
    frame: int = 0


class Decoded(NamedTuple):
    """A decoded mask file hands out its layers while the file is open."""

    shape: Shape
    layers: Iterable[Layer]
    pages: int | None = None
    """It is None where the format names each layer's frame."""
    orientation: int = 1
    image_uids: frozenset[str] = frozenset()
    note: str = ""


def decode(file: IO[bytes], head: bytes, image_shape: Shape | None) -> Decoded:
    """Tell the format by the content. `image_shape` settles what a format leaves open."""
    if dicom.is_dicom(head):
        header = read_header(file)
        return _segmentation(file, header) if header.get("Modality") == "SEG" else _dicom_picture(file)
    if head.startswith(b"NRRD"):
        return _nrrd(file, image_shape)
    if head.startswith(_GZIP) or _nifti_version(head):
        return _nifti(file, head, image_shape)
    if is_json(head):
        return _labelme(read_labelme(file), image_shape)
    return _picture(file)


def is_volume(head: bytes) -> bool:
    return head.startswith((b"NRRD", _GZIP)) or bool(_nifti_version(head))


def is_json(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def read_header(file: IO[bytes]) -> Dataset:
    dicom.check_inflated_size(file)
    header = dcmread(cast(BinaryIO, file), force=True, stop_before_pixels=True)
    file.seek(0)
    return header


def referenced_images(segmentation: Dataset) -> frozenset[str]:
    sources = list(segmentation.get("SourceImageSequence") or [])
    for series in segmentation.get("ReferencedSeriesSequence") or []:
        sources += series.get("ReferencedInstanceSequence") or []
    return frozenset(str(source.ReferencedSOPInstanceUID) for source in sources)


def read_labelme(file: IO[bytes]) -> dict[str, Any]:
    if len(content := file.read(_MOST_JSON_BYTES + 1)) > _MOST_JSON_BYTES:
        raise ImageError(f"the JSON file is larger than {_MOST_JSON_BYTES // 10**6} MB")
    document: dict[str, Any] = json.loads(content)
    if not isinstance(document.get("shapes"), list):
        raise ImageError("not a labelme file: it has no list of shapes")
    if len(document["shapes"]) > _MOST_SHAPES:
        raise ImageError(f"it has more than {_MOST_SHAPES} shapes")
    return document


def _layers(pages: Iterable[dict[str, Mask]]) -> Iterator[Layer]:
    for frame, classes in enumerate(pages):
        yield from (Layer(mask, label, frame) for label, mask in classes.items())


def _picture(file: IO[bytes]) -> Decoded:
    picture = pictures.open_picture(file)
    orientation, pages = pictures.orientation(picture), pictures.count_frames(picture)
    layers = _layers(map(classes_of_picture, pictures.pages(picture)))
    return Decoded(pictures.upright_shape(picture), layers, pages, orientation)


def _dicom_picture(file: IO[bytes]) -> Decoded:
    image = dicom.open_image(file)
    layers = _layers(map(classes_in, dicom.stored_frames(image)))
    return Decoded((image.dataset.Rows, image.dataset.Columns), layers, dicom.count_frames(image.dataset))


def _segmentation(file: IO[bytes], header: Dataset) -> Decoded:
    check_volume(header.Rows, header.Columns, dicom.count_frames(header))
    layers = _segments(dcmread(cast(BinaryIO, file), force=True))
    return Decoded((header.Rows, header.Columns), layers, image_uids=referenced_images(header))


def _segments(dataset: Dataset) -> Iterator[Layer]:
    """Segments go by their numbers, since their labels are free text that may name a patient."""
    shared = (dataset.get("SharedFunctionalGroupsSequence") or [Dataset()])[0]
    for values, own in zip(iter_pixels(dataset), dataset.PerFrameFunctionalGroupsSequence, strict=True):
        frame = 0
        for derivation in own.get("DerivationImageSequence") or shared.get("DerivationImageSequence") or []:
            frame = int(derivation.SourceImageSequence[0].get("ReferencedFrameNumber") or 1) - 1
        if dataset.SegmentationType == "LABELMAP":
            yield from (Layer(mask, label, frame) for label, mask in classes_in(values).items())
        else:
            segment = (own.get("SegmentIdentificationSequence") or shared.SegmentIdentificationSequence)[0]
            inside = values > dataset.get("MaximumFractionalValue", 1) / 2
            yield Layer(inside, str(segment.ReferencedSegmentNumber), frame)


def _nifti_version(head: bytes) -> int:
    return 1 if head[344:347] == b"n+1" else 2 if head[4:7] == b"n+2" else 0


def _nifti(file: IO[bytes], head: bytes, image_shape: Shape | None) -> Decoded:
    from nibabel.nifti1 import Nifti1Image
    from nibabel.nifti2 import Nifti2Image

    stream: Any = gzip.GzipFile(fileobj=file) if head.startswith(_GZIP) else file
    if not (version := _nifti_version(stream.read(348))):
        raise ImageError("not a mask: the compressed file holds no NIfTI image")
    stream.seek(0)
    volume: Any = (Nifti1Image if version == 1 else Nifti2Image).from_stream(stream)
    check_volume(volume.shape[1], volume.shape[0], math.prod(volume.shape[2:]))
    placed = volume.header["qform_code"] or volume.header["sform_code"]
    return _volume(np.asarray(volume.dataobj), volume.affine if placed else None, image_shape)


def _nrrd(file: IO[bytes], image_shape: Shape | None) -> Decoded:
    import nrrd

    header = nrrd.read_header(cast(Any, file))
    if "data file" in header or "datafile" in header:
        raise ImageError("its pixels are in another file; save the mask as one .nrrd file")
    # 3D Slicer puts overlapping segments along a first axis.
    layered = header.get("kinds", [""])[0] == "list"
    sizes = header["sizes"].tolist()
    columns, rows = sizes[1:3] if layered else sizes[:2]
    check_volume(rows, columns, math.prod(sizes) // (rows * columns))
    unpack = _UNPACKERS.get(header["encoding"])
    # pynrrd would unpack a stream whole, however far it runs past the size in its header.
    content = (unpack(file) if unpack else file).read(_MOST_BYTES_A_PIXEL * math.prod(sizes))
    if unpack:
        header["encoding"] = "raw"
    values, directions = nrrd.read_data(header, io.BytesIO(content)), header.get("space directions")
    if layered:
        values, directions = values.max(axis=0), None if directions is None else directions[1:]
    return _volume(values, directions, image_shape)


def _volume(values: NDArray[Any], directions: NDArray[Any] | None, image_shape: Shape | None) -> Decoded:
    """The first axis runs across the picture, as in ITK-SNAP and 3D Slicer."""
    note = ""
    if directions is not None:
        (across, skew), (_, down) = directions[:2, :2]
        if across * down <= 0 or abs(skew) > abs(across):
            note = _REORIENTED
    pages = values.reshape(*values.shape[:2], -1).T
    if image_shape and pages.shape[1:] != image_shape and values.shape[:2] == image_shape:
        pages, note = pages.transpose(0, 2, 1), _TRANSPOSED
    return Decoded((pages.shape[1], pages.shape[2]), _layers(map(classes_in, pages)), len(pages), note=note)


def _labelme(document: dict[str, Any], image_shape: Shape | None) -> Decoded:
    stated = document.get("imageHeight"), document.get("imageWidth")
    if not (shape := cast(Shape, stated) if all(stated) else image_shape):
        raise ImageError("it does not give the size of its image")
    check_volume(*shape, len(document["shapes"]))
    # Points and lines are measurements, and enclose nothing.
    areas = [drawn for drawn in document["shapes"] if drawn.get("shape_type") not in ("point", "line")]
    return Decoded(shape, (Layer(_filled(drawn, shape), str(drawn.get("label", ""))) for drawn in areas))


def _filled(drawn: dict[str, Any], shape: Shape) -> Mask:
    sheet = Image.new("1", shape[::-1])
    pen, points = ImageDraw.Draw(sheet), [(float(x), float(y)) for x, y in drawn["points"]]
    if not all(abs(coordinate) < 3 * max(shape) for point in points for coordinate in point):
        raise ImageError("a shape lies far outside the image")
    match drawn.get("shape_type") or "polygon":
        case "polygon" | "linestrip":
            pen.polygon(points, fill=1, outline=1)
        case "circle":
            pen.circle(points[0], math.dist(*points), fill=1)
        case "rectangle":
            raise ImageError("it holds a rectangle, which does not follow the lesion's border")
        case _:
            raise ImageError("it holds a shape that is neither a polygon nor a circle")
    return np.asarray(sheet, bool)
