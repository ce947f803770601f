"""This module opens DICOM images and decodes their frames, one at a time."""

import logging
import os
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import IO, Any, BinaryIO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import as_pixel_options, get_expected_length

from sonocadx.imaging.io import gdcm_process, jpeg
from sonocadx.imaging.io.limits import MAX_DEFLATED_BYTES, check_size
from sonocadx.imaging.io.opening import HEAD_BYTES
from sonocadx.imaging.io.pictures import Span, span_of, to_8_bits
from sonocadx.imaging.scan import TRUNCATED, WRONG_SIZE, ImageError, Pixels

SIMULATOR = "sonocadx simulation"

JPEG_SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
PILLOW_SYNTAXES = (*JPEG_SYNTAXES, uid.JPEG2000Lossless, uid.JPEG2000)
GDCM_SYNTAXES = (uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEGLSNearLossless)
SYNTAXES = (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *PILLOW_SYNTAXES, *GDCM_SYNTAXES)
ULTRASOUND_CLASSES = tuple(f"1.2.840.10008.5.1.4.1.1.{end}" for end in ("3", "3.1", "6", "6.1"))

_UNDEFINED_LENGTH = 0xFFFFFFFF
_ITEM, _END_OF_ITEMS = b"\xfe\xff\x00\xe0", b"\xfe\xff\xdd\xe0"

# pydicom quotes the values that it finds fault with, and those may be names.
warnings.filterwarnings("ignore", module=r"pydicom\.")
logging.getLogger("pydicom").propagate = False


class DicomImage(NamedTuple):
    """A DICOM image is open, with its header parsed and its pixels still to be read."""

    dataset: Dataset
    """It lacks its pixels."""
    stream: IO[bytes]
    """It stands at the first byte of the pixels."""
    pixel_vr: str


def is_dicom(head: bytes) -> bool:
    """Look for the signature after the preamble or, in files that have neither, the first tag's group."""
    return head[128:132] == b"DICM" or head[:2] in (b"\x02\x00", b"\x08\x00")


def is_simulated(dataset: Dataset) -> bool:
    return bool(dataset.get("ManufacturerModelName") == SIMULATOR)


def count_frames(dataset: Dataset) -> int:
    return max(int(dataset.get("NumberOfFrames") or 1), 1)


def open_image(file: IO[bytes], ultrasound_only: bool = False) -> DicomImage:
    """Parse the header, and refuse all but a whole image of a size that can be decoded."""
    check_inflated_size(file)
    dataset = dcmread(cast(BinaryIO, file), force=True, stop_before_pixels=True)
    implicit, little_endian = dataset.original_encoding
    if "TransferSyntaxUID" not in dataset.file_meta:
        syntax = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    syntax = dataset.file_meta.TransferSyntaxUID
    stream = cast(IO[bytes], dataset.buffer) if syntax == uid.DeflatedExplicitVRLittleEndian else file
    element = stream.read(8)
    if element[:4] not in (b"\xe0\x7f\x10\x00", b"\x7f\xe0\x00\x10"):
        raise ImageError(_why_no_pixels(dataset))
    # Some archives relabel a scanner's images as OT, other.
    is_ultrasound = dataset.get("Modality") == "US" or dataset.get("SOPClassUID") in ULTRASOUND_CLASSES
    if ultrasound_only and not is_ultrasound:
        raise ImageError("not an ultrasound image: its DICOM modality is not US")
    check_size(dataset.Rows, dataset.Columns, count_frames(dataset))
    too_deep = dataset.BitsStored > 8 and (syntax == uid.JPEGExtended12Bit or dataset.SamplesPerPixel > 1)
    if syntax not in SYNTAXES or (too_deep and syntax in PILLOW_SYNTAXES):
        raise ImageError("this kind of DICOM compression is not supported")
    explicit = element[4:] in (b"OB\0\0", b"OW\0\0", b"UN\0\0")
    (length,) = struct.unpack("<I" if little_endian else ">I", stream.read(4) if explicit else element[4:])
    if syntax.is_compressed != (length == _UNDEFINED_LENGTH):
        raise ImageError("the DICOM header contradicts the pixels about their compression")
    _check_whole(stream, length, dataset)
    return DicomImage(dataset, stream, element[4:6].decode() if explicit else "OW")


def _why_no_pixels(dataset: Dataset) -> str:
    if "DirectoryRecordSequence" in dataset:
        return "a DICOMDIR, which lists other files and has no pixel data"
    # pydicom returns what came before a cut.
    promised = "Rows" in dataset or dataset.file_meta.get("MediaStorageSOPClassUID") in ULTRASOUND_CLASSES
    return TRUNCATED if promised or len(dataset) == 0 else "the DICOM file has no pixel data"


def check_inflated_size(file: IO[bytes]) -> None:
    """pydicom inflates a deflated file whole, even to read its header."""
    head = file.read(HEAD_BYTES)
    start = 144 + int.from_bytes(head[140:144], "little")  # The meta header gives its own length.
    if uid.DeflatedExplicitVRLittleEndian.encode() in head[:start]:
        file.seek(start)
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while part := file.read(16_384):
            if (size := size + len(inflater.decompress(part))) > MAX_DEFLATED_BYTES:
                raise ImageError(f"the deflated file unpacks to more than {MAX_DEFLATED_BYTES // 10**6} MB")
    file.seek(0)


def _check_whole(stream: IO[bytes], length: int, dataset: Dataset) -> None:
    start = stream.tell()
    if length == _UNDEFINED_LENGTH:
        while (item := stream.read(8))[:4] == _ITEM:
            stream.seek(int.from_bytes(item[4:], "little"), os.SEEK_CUR)
        whole = item[:4] == _END_OF_ITEMS
    else:
        _correct_stale_subsampling(dataset, length)
        expected = get_expected_length(dataset)
        # A wrong width, depth or number of frames would scramble the picture. Padding evens the length.
        if length > expected + expected % 2:
            raise ImageError(WRONG_SIZE)
        whole = min(length, stream.seek(0, os.SEEK_END) - start) >= expected
    if not whole:
        raise ImageError(TRUNCATED)
    stream.seek(start)


def _correct_stale_subsampling(dataset: Dataset, length: int) -> None:
    """Programs that decompress a JPEG often leave its tag, though each pixel now has three samples."""
    full = 3 * dataset.Rows * dataset.Columns * count_frames(dataset)
    if dataset.PhotometricInterpretation == "YBR_FULL_422" and length == full + full % 2:
        dataset.PhotometricInterpretation = "YBR_FULL"


def decode_frames(image: DicomImage) -> Iterator[Pixels]:
    """Give grey or RGB frames, scaled by bit depth, with white for the strongest echo and nothing blanked."""
    dataset = image.dataset
    colour, bits = dataset.PhotometricInterpretation, dataset.BitsStored
    palette = _palette(dataset) if colour == "PALETTE COLOR" else None
    span = _span_of_loop(image) if palette is None else None
    for stored in stored_frames(image):
        if stored.ndim != (2 if colour.startswith(("MONOCHROME", "PALETTE")) else 3):
            raise ImageError("the DICOM header contradicts itself about colour")
        pixels = (
            to_8_bits(stored, bits, span) if palette is None else palette.take(stored, axis=0, mode="clip")
        )
        yield 255 - pixels if colour == "MONOCHROME1" else pixels


def _span_of_loop(image: DicomImage) -> Span | None:
    """Scaling each frame by itself would make a loop flicker, so one of over 8 bits is decoded twice."""
    dataset, start = image.dataset, image.stream.tell()
    if count_frames(dataset) == 1 or (dataset.BitsStored <= 8 and not dataset.get("PixelRepresentation")):
        return None
    span = span_of(stored_frames(image))
    image.stream.seek(start)
    return span


def stored_frames(image: DicomImage) -> Iterator[NDArray[Any]]:
    encoded = _encoded_frames(image)
    for _ in range(count_frames(image.dataset)):
        if (frame := next(encoded, None)) is None:
            raise ImageError(TRUNCATED)
        yield _stored_values(frame, image)


def _encoded_frames(image: DicomImage) -> Iterator[bytes]:
    dataset, stream, _ = image
    frames = count_frames(dataset)
    if dataset.file_meta.TransferSyntaxUID.is_compressed:
        return generate_frames(stream, number_of_frames=frames)
    size = get_expected_length(dataset) // frames
    return (stream.read(size) + bytes(size % 2) for _ in range(frames))


def _stored_values(frame: bytes, image: DicomImage) -> NDArray[Any]:
    """Decode a frame to its stored values, but YBR to RGB."""
    syntax = image.dataset.file_meta.TransferSyntaxUID
    options = as_pixel_options(image.dataset, number_of_frames=1, extended_offsets=None)
    if options["samples_per_pixel"] > 1 and options.get("planar_configuration") is None:
        options["planar_configuration"] = 0
    if not syntax.is_compressed:
        options.update(pixel_keyword="PixelData", pixel_vr=image.pixel_vr)
        return _unpack(frame, image.dataset, options)
    if syntax == uid.RLELossless:
        return _unpack(encapsulate([frame]), image.dataset, options | {"decoding_plugin": "pydicom"})
    if jpeg.END_OF_IMAGE not in frame.rstrip(b"\0")[-8:]:
        raise ImageError(TRUNCATED)
    if syntax in GDCM_SYNTAXES:
        return gdcm_process.decode(frame, syntax, options)
    if syntax in JPEG_SYNTAXES:
        tagged_rgb = options["photometric_interpretation"] == "RGB"
        return jpeg.decode_frame(frame, (options["rows"], options["columns"]), tagged_rgb)
    return get_decoder(syntax).as_array(encapsulate([frame]), decoding_plugin="pillow", **options)[0]


def _unpack(frame: bytes, dataset: Dataset, options: dict[str, Any]) -> NDArray[Any]:
    """Take the stored bits from where HighBit puts them. pydicom takes the lowest."""
    unused_below = (dataset.get("HighBit") or 0) + 1 - dataset.BitsStored
    if not 0 < unused_below <= dataset.BitsAllocated - dataset.BitsStored:
        unused_below = 0
    options["bits_stored"] += unused_below
    values: NDArray[Any] = get_decoder(dataset.file_meta.TransferSyntaxUID).as_array(frame, **options)[0]
    return values >> unused_below if unused_below else values


def _palette(dataset: Dataset) -> Pixels:
    """Give the colour of every index."""
    indices = np.arange(2**dataset.BitsStored, dtype=np.uint8 if dataset.BitsStored <= 8 else np.uint16)
    colours = apply_color_lut(indices, dataset)[..., :3]
    # pydicom reads a plain palette as little-endian whatever the file is; a segmented one it reads rightly.
    if "RedPaletteColorLookupTableData" in dataset and not dataset.original_encoding[1]:
        colours = colours.byteswap()
    # Some scanners put 8-bit colours in 16-bit entries.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
