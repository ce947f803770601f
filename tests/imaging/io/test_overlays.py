import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support.shapes import pixels, speckled, with_calipers, with_flow

from sonocadx.imaging.io.overlays import has_calipers, has_flow
from sonocadx.imaging.io.simulated_mark import burn_label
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


def in_bold(text, colour):
    font, tissue = ImageFont.load_default(24), np.tile(GREY // 2, (4, 4))
    return Scan.whole(drawn(lambda draw: draw.text((80, 200), text, colour, font, stroke_width=1), tissue))


@pytest.mark.parametrize("colour", ["yellow", "orange", "cyan", "white"])
def test_bold_text_is_neither_flow_nor_calipers(colour):
    scan = in_bold("RT BREAST 10:00 4 CM FN  12 x 8 x 9 mm", colour)
    assert (has_flow(scan), has_calipers(scan)) == (False, False)


def test_thick_yellow_calipers_in_a_jpeg_are_not_flow():
    def crosses(draw):
        for x, y in ((45, 50), (95, 56)):
            draw.line((x - 7, y, x + 7, y), "yellow", 3)
            draw.line((x, y - 7, x, y + 7), "yellow", 3)

    Image.fromarray(drawn(crosses, GREY // 2)).save(saved := io.BytesIO(), "JPEG", quality=85, subsampling=1)
    scan = Scan.whole(np.asarray(Image.open(saved)))
    assert (has_flow(scan), has_flow(scan, [scan.panes[0].box]), has_calipers(scan)) == (False, False, True)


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


def test_small_vessels_add_up_to_flow():
    painted = np.dstack([GREY] * 3)
    flags = []
    for column in (40, 70, 100):
        painted[80:85, column : column + 6] = [(130 + 24 * step, 20, 0) for step in range(6)]
        flags.append(has_flow(Scan.whole(painted)))
    assert flags == [False, False, True]


PLUS, TIMES = [(1, 0), (0, 1)], [(1, 1), (1, -1)]


@pytest.mark.parametrize(
    ("strokes", "reach", "width", "level"),
    [(PLUS, 4, 1, 140), (TIMES, 5, 1, 170), ([*TIMES, (0, 1)], 4, 1, 200), (PLUS, 12, 3, 255)],
    ids=["dim", "grey", "star", "large"],
)
def test_dim_blurred_and_large_calipers_are_found_in_speckle(strokes, reach, width, level):
    tissue = speckled(np.zeros((420, 420), bool), outside=70)

    def marks(draw):
        for x, y in ((120, 150), (260, 190)):
            for across, down in reach * np.array(strokes):
                draw.line((x - across, y - down, x + across, y + down), (level,) * 3, width)

    resized = Image.fromarray(drawn(marks, tissue)).resize((441, 441), Image.Resampling.BICUBIC)
    assert has_calipers(Scan.whole(np.asarray(resized)))
    assert not has_calipers(Scan.whole(tissue))
