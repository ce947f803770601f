"""Opening ultrasound DICOM files and decoding their first frame."""

import io
import json
import logging
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import as_pixel_options, get_expected_length, pixel_array

from sonocadx.imaging.pictures import TOO_LARGE, to_8_bits
from sonocadx.imaging.scan import MAX_PIXELS, ImageError, Pixels

SIGNATURE_BYTES = 132
SIMULATOR = "sonocadx simulation"
TRUNCATED = "the file is truncated"
END_OF_IMAGE = b"\xff\xd9"

PLAIN_SYNTAXES = (*uid.UncompressedTransferSyntaxes, uid.RLELossless)
PILLOW_SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEG2000Lossless, uid.JPEG2000)
GDCM_SYNTAXES = (uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEGLSNearLossless)

GDCM_SCRIPT = """
import io, json, sys, numpy, pydicom.pixels
decoder, options = pydicom.pixels.get_decoder(sys.argv[1]), json.loads(sys.argv[2])
values, _ = decoder.as_array(sys.stdin.buffer.read(), decoding_plugin="gdcm", **options)
numpy.save(stream := io.BytesIO(), values)
sys.stdout.buffer.write(stream.getvalue())
"""
GDCM_MADE_UP_PIXELS = (b"premature end", b"bad Huffman code")

# pydicom quotes the values that it finds fault with, and those may be names.
warnings.filterwarnings("ignore", module=r"pydicom\.")
logging.getLogger("pydicom").propagate = False


def is_dicom(head: bytes) -> bool:
    """By the signature after the preamble, or by the first tag's group in files that have neither."""
    return head[128:SIGNATURE_BYTES] == b"DICM" or head[:2] in (b"\x02\x00", b"\x08\x00")


def is_simulated(dataset: Dataset) -> bool:
    return bool(dataset.get("ManufacturerModelName") == SIMULATOR)


def count_frames(dataset: Dataset) -> int:
    return max(int(dataset.get("NumberOfFrames") or 1), 1)


def open_ultrasound(path: Path) -> Dataset:
    """Parse a file, and refuse it unless it is an ultrasound image of a size that can be decoded."""
    dataset = dcmread(path, force=True)
    if "PixelData" not in dataset:
        # pydicom returns what came before the cut, or nothing if the cut is in compressed pixels.
        cut_short = "Rows" in dataset or len(dataset) == 0
        raise ImageError(TRUNCATED if cut_short else "the DICOM file has no pixel data")
    if dataset.get("Modality") != "US":
        raise ImageError("not an ultrasound image: its DICOM modality is not US")
    if dataset.Rows * dataset.Columns > MAX_PIXELS:
        raise ImageError(TOO_LARGE)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit = dataset.original_encoding[0]
        syntax = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def decode_first_frame(dataset: Dataset) -> Pixels:
    """Grey or RGB, scaled to 0–255 by bit depth, with white for the strongest echo. Nothing is blanked."""
    stored = _stored_values(dataset)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return _look_up_colours(stored, dataset)
    if stored.ndim != (2 if dataset.PhotometricInterpretation.startswith("MONOCHROME") else 3):
        raise ImageError("the DICOM header contradicts itself about colour")
    pixels = to_8_bits(stored, dataset.BitsStored if dataset.BitsStored < 16 else None)
    return 255 - pixels if dataset.PhotometricInterpretation == "MONOCHROME1" else pixels


def _stored_values(dataset: Dataset) -> NDArray[Any]:
    """The first frame. pydicom has already turned YBR into RGB."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in PLAIN_SYNTAXES:
        if not syntax.is_compressed and len(dataset.PixelData) < get_expected_length(dataset):
            raise ImageError(TRUNCATED)
        return pixel_array(dataset, index=0, decoding_plugin="pydicom" if syntax.is_compressed else "")
    too_deep = dataset.BitsStored > 8 and (syntax == uid.JPEGExtended12Bit or dataset.SamplesPerPixel > 1)
    if syntax not in PILLOW_SYNTAXES + GDCM_SYNTAXES or (too_deep and syntax in PILLOW_SYNTAXES):
        raise ImageError("this kind of DICOM compression is not supported")
    frame = get_frame(dataset.PixelData, 0, number_of_frames=count_frames(dataset))
    if END_OF_IMAGE not in frame.rstrip(b"\0")[-8:]:
        raise ImageError(TRUNCATED)
    if syntax in PILLOW_SYNTAXES:
        return pixel_array(dataset, index=0, decoding_plugin="pillow")
    return _decode_with_gdcm(frame, dataset)


def _decode_with_gdcm(frame: bytes, dataset: Dataset) -> NDArray[Any]:
    """In a child process: GDCM aborts on some damaged streams, and reports others only on stderr."""
    options = as_pixel_options(dataset, number_of_frames=1, extended_offsets=None)
    command = [
        sys.executable,
        "-P",
        "-c",
        GDCM_SCRIPT,
        dataset.file_meta.TransferSyntaxUID,
        json.dumps(options),
    ]
    child = subprocess.run(command, input=encapsulate([frame]), capture_output=True, timeout=120)
    if child.returncode or any(complaint in child.stderr for complaint in GDCM_MADE_UP_PIXELS):
        raise ImageError("the compressed pixels are truncated or damaged")
    values: NDArray[Any] = np.load(io.BytesIO(child.stdout))
    return values


def _look_up_colours(indices: NDArray[Any], dataset: Dataset) -> Pixels:
    colours = apply_color_lut(indices, dataset)[..., :3]
    # pydicom reads a plain palette as little-endian whatever the file is; a segmented one it reads rightly.
    if "RedPaletteColorLookupTableData" in dataset and not dataset.original_encoding[1]:
        colours = colours.byteswap()
    # Some scanners put 8-bit colours in 16-bit entries.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
