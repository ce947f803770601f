import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from shapes import pixels, with_calipers, with_flow

from sonocadx.imaging.overlays import has_calipers, has_flow
from sonocadx.imaging.phantom_dicom import burn_label
from sonocadx.imaging.scan import Scan

GREY = pixels(0)
SEPIA = (GREY[..., None] * [1.3, 0.9, 0.4]).astype(np.uint8)


def drawn(paint, background=GREY):
    picture = Image.fromarray(background).convert("RGB")
    paint(ImageDraw.Draw(picture))
    return np.asarray(picture)


def lettered(text, colour):
    return drawn(lambda draw: draw.text((15, 80), text, colour, ImageFont.load_default(16)))


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        (with_flow(GREY), True),
        (drawn(lambda draw: draw.ellipse((60, 60, 90, 80), (20, 40, 220))), True),
        (drawn(lambda draw: draw.ellipse((60, 80, 90, 100), (20, 40, 220)), SEPIA), True),
        (GREY, False),
        (SEPIA, False),
        (drawn(lambda draw: draw.rectangle((0, 0, 160, 14), (0, 0, 200))), False),
        (drawn(lambda draw: draw.rectangle((130, 20, 138, 90), (220, 60, 0))), False),
        (drawn(lambda draw: draw.rectangle((30, 30, 120, 90), outline=(255, 200, 0))), False),
        (drawn(lambda draw: draw.ellipse((60, 60, 75, 75), (0, 255, 0))), False),
        (lettered("LEFT 2:00", "yellow"), False),
    ],
    ids=["flow", "flat", "flow-on-sepia", "grey", "sepia", "banner", "bar", "frame", "cursor", "text"],
)
def test_flow(picture, expected):
    assert has_flow(Scan.whole(picture)) == expected


def diagonal_crosses(draw):
    for x, y in ((45, 50), (95, 56)):
        draw.line((x - 5, y - 5, x + 5, y + 5), "yellow")
        draw.line((x - 5, y + 5, x + 5, y - 5), "yellow")


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        (with_calipers(GREY), True),
        (drawn(diagonal_crosses), True),
        (GREY, False),
        (with_calipers(GREY, [(50, 45)]), False),
        (with_calipers(GREY, [(row, 140) for row in (20, 50, 80)]), False),
        (burn_label(GREY), False),
        (lettered("AXILLA AXIAL", "white"), False),
        (GREY[:9, :9], False),
    ],
    ids=["plus", "times", "none", "one", "ruler", "simulated", "text", "tiny"],
)
def test_calipers(picture, expected):
    assert has_calipers(Scan.whole(picture)) == expected
