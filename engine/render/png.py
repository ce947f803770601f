"""This module writes a figure's pixels as a PNG.

Pillow tries five filters on every row, which takes seven times as long and makes a chart no smaller.
"""

import struct

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA, _PER_METRE = 6, 1
_METRES_PER_INCH = 0.0254


def png_bytes(pixels: NDArray[np.uint8], dpi: int) -> bytes:
    """Encode rows × columns × RGBA."""
    height, width, _ = pixels.shape
    # Each row starts with the number of its filter, and 0 is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    resolution = round(dpi / _METRES_PER_INCH)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, _RGBA, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", resolution, resolution, _PER_METRE),
        b"IDAT" + isal_zlib.compress(rows.tobytes(), 2),
        b"IEND",
    )
    return _SIGNATURE + b"".join(map(_framed, chunks))


def _framed(chunk: bytes) -> bytes:
    """The length leaves out the chunk's name, and the checksum takes it in."""
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
