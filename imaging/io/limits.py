"""This module refuses oversized files by their headers, before anything is decoded."""

from sonocadx.imaging.scan import ImageError

MAX_PIXELS = 25_000_000
MAX_FRAMES = 2_000
MAX_LOOP_PIXELS = 2_000_000_000
MAX_DEFLATED_BYTES = 300_000_000
MAX_VOLUME_PIXELS = 500_000_000
TOO_LARGE = f"the image has more than {MAX_PIXELS // 1_000_000} million pixels"


def check_size(rows: int, columns: int, frames: int = 1) -> None:
    if rows * columns > MAX_PIXELS:
        raise ImageError(TOO_LARGE)
    if frames > MAX_FRAMES:
        raise ImageError(f"the loop has more than {MAX_FRAMES:,} frames")
    if rows * columns * frames > MAX_LOOP_PIXELS:
        raise ImageError(f"the loop has more than {MAX_LOOP_PIXELS // 1_000_000:,} million pixels in all")


def check_volume(rows: int, columns: int, frames: int) -> None:
    """Apply the lower limit for masks that are held in memory whole."""
    check_size(rows, columns, frames)
    if rows * columns * frames > MAX_VOLUME_PIXELS:
        raise ImageError(f"the mask has more than {MAX_VOLUME_PIXELS // 1_000_000} million pixels in all")
