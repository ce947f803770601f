"""A lesion as another scanner or reader might give it: a proxy for other hospitals' scans."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from breast_usg import Case
from PIL import Image, ImageDraw
from scipy import ndimage

from sonocadx.imaging.geometry import Point, Spacing, bounding_box, centroid


def zoomed(case: Case, depth: float, width: float) -> Case:
    """Resized, keeping a calibration only if the pixels are no longer square."""
    size = round(case.truth.shape[1] * width), round(case.truth.shape[0] * depth)
    pixels = np.asarray(Image.fromarray(case.pixels).resize(size, Image.Resampling.BILINEAR))
    truth = np.asarray(Image.fromarray(case.truth).resize(size, Image.Resampling.NEAREST))
    spacing = None if depth == width else Spacing(0.1 / depth, 0.1 / width)
    return case._replace(pixels=pixels, spacing=spacing, truth=truth, click=centroid(truth))


def toned(case: Case, gamma: float = 1, gain: float = 1) -> Case:
    return case._replace(pixels=np.clip(255 * gain * (case.pixels / 255) ** gamma, 0, 255).astype(np.uint8))


def noisy(case: Case) -> Case:
    noise = np.random.default_rng(case.number).normal(1, 0.3, case.pixels.shape)
    return case._replace(pixels=np.clip(case.pixels * noise, 0, 255).astype(np.uint8))


def cropped(case: Case, share: float) -> Case:
    """Cut to the lesion, with this share of its extent left on each side."""
    top, left, bottom, right = bounding_box(case.truth)
    down, across = round(share * (bottom - top)), round(share * (right - left))
    kept = np.s_[max(top - down, 0) : bottom + down, max(left - across, 0) : right + across]
    return case._replace(pixels=case.pixels[kept], truth=case.truth[kept], click=centroid(case.truth[kept]))


def annotated(case: Case) -> Case:
    """With white calipers, dotted lines across the lesion and a label burned in."""
    top, left, bottom, right = bounding_box(case.truth)
    row, column = case.click
    image = Image.fromarray(case.pixels).copy()
    pen = ImageDraw.Draw(image)
    for ends in np.array([[(left, row), (right, row)], [(column, top), (column, bottom)]]):
        for x, y in np.linspace(*ends, int(np.ptp(ends, axis=0).max()) // 8):
            pen.rectangle((x, y, x + 1, y + 1), 255)
        for x, y in ends:
            pen.line((x - 7, y, x + 7, y), 255, 2)
            pen.line((x, y - 7, x, y + 7), 255, 2)
    pen.text((left, bottom + 10), "LT BREAST 2:00", 255, font_size=18)
    return case._replace(pixels=np.asarray(image))


def off_centre(case: Case, share: float) -> Case:
    """Clicked this share of the lesion's inscribed radius from its centroid, in a seeded direction."""
    angle = np.random.default_rng(case.number).uniform(0, 2 * np.pi)
    radius = ndimage.distance_transform_edt(np.pad(case.truth[bounding_box(case.truth).slices], 1)).max()
    return case._replace(
        click=Point(*(case.click + share * radius * np.array([np.sin(angle), np.cos(angle)])))
    )


def compressed(case: Case) -> Case:
    file = io.BytesIO()
    Image.fromarray(case.pixels).save(file, "JPEG", quality=20)
    return case._replace(pixels=np.asarray(Image.open(file)))


def framed(case: Case) -> Case:
    """On a black screen twice as deep and wide, so that the lesion is small in the picture."""
    frame = [(side // 2, side // 2) for side in case.truth.shape]
    truth = np.pad(case.truth, frame)
    return case._replace(pixels=np.pad(case.pixels, frame), truth=truth, click=centroid(truth))


CHANGES: dict[str, Callable[[Case], Case]] = {
    "spacing withheld": lambda case: case,
    "zoom 0.5": partial(zoomed, depth=0.5, width=0.5),
    "zoom 2": partial(zoomed, depth=2, width=2),
    "pixels 2:1, calibrated": partial(zoomed, depth=1, width=0.5),
    "gamma 0.6": partial(toned, gamma=0.6),
    "gamma 1.6": partial(toned, gamma=1.6),
    "gain 0.5": partial(toned, gain=0.5),
    "gain 1.6": partial(toned, gain=1.6),
    "30 % noise": noisy,
    "JPEG quality 20": compressed,
    "calipers and text": annotated,
    "cropped, 10 % around": partial(cropped, share=0.1),
    "in a wide black frame": framed,
}
