"""This module draws small pictures of scans, and sheets of them to look over."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sonocadx.imaging.geometry import Spacing
from sonocadx.imaging.scan import Pixels

TILE = 360, 480
"""These rows and columns are enough to see that there is lettering."""
_ACROSS, _GAP, _LINE = 4, 8, 26


def thumbnail(pixels: Pixels, spacing: Spacing, within: tuple[int, int]) -> Pixels:
    """Shrink a scan to its true proportions."""
    size_mm = np.multiply(pixels.shape[:2], spacing)
    rows, columns = np.rint(size_mm * (within / size_mm).min()).clip(1).astype(int).tolist()
    return np.asarray(
        Image.fromarray(pixels).resize((columns, rows), Image.Resampling.BILINEAR, reducing_gap=1)
    )


def contact_page(tiles: Sequence[tuple[Pixels, str]], heading: str, footer: str) -> Image.Image:
    height, width = TILE[0] + _LINE + _GAP, TILE[1] + _GAP
    down = -(-len(tiles) // _ACROSS)
    page = Image.new("RGB", (_ACROSS * width + _GAP, down * height + 3 * _LINE), "#30343a")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(17)
    lines = [((_GAP, _GAP), heading), ((_GAP, page.height - _LINE - _GAP), footer)]
    for place, (tile, caption) in enumerate(tiles):
        left, top = _GAP + place % _ACROSS * width, _LINE + _GAP + place // _ACROSS * height
        page.paste(Image.fromarray(tile), (left, top))
        lines.append(((left, top + len(tile) + 3), caption))
    for corner, text in lines:
        draw.text(corner, text.replace("×", "x"), "white", font)  # The built-in font has no ×.
    return page
