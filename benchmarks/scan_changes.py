"""Changes a view as another scanner or reader might: a proxy for other hospitals' scans."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageDraw
from public_scans import PublicView
from scipy import ndimage

from sonocadx.imaging.geometry import Point, Spacing, bounding_box, centroid


def zoomed(view: PublicView, depth: float, width: float) -> PublicView:
    """Resizes it, keeping a calibration only if the pixels are no longer square."""
    size = round(view.truth.shape[1] * width), round(view.truth.shape[0] * depth)
    pixels = np.asarray(Image.fromarray(view.pixels).resize(size, Image.Resampling.BILINEAR))
    truth = np.asarray(Image.fromarray(view.truth).resize(size, Image.Resampling.NEAREST))
    spacing = None if depth == width else Spacing(0.1 / depth, 0.1 / width)
    return view._replace(pixels=pixels, spacing=spacing, truth=truth, click=centroid(truth))


def toned(view: PublicView, gamma: float = 1, gain: float = 1) -> PublicView:
    return view._replace(pixels=np.clip(255 * gain * (view.pixels / 255) ** gamma, 0, 255).astype(np.uint8))


def noisy(view: PublicView) -> PublicView:
    noise = np.random.default_rng(view.patient).normal(1, 0.3, view.pixels.shape)
    return view._replace(pixels=np.clip(view.pixels * noise, 0, 255).astype(np.uint8))


def cropped(view: PublicView, share: float) -> PublicView:
    """Cuts it to the lesion, with this share of its extent left on each side."""
    top, left, bottom, right = bounding_box(view.truth)
    down, across = round(share * (bottom - top)), round(share * (right - left))
    kept = np.s_[max(top - down, 0) : bottom + down, max(left - across, 0) : right + across]
    return view._replace(pixels=view.pixels[kept], truth=view.truth[kept], click=centroid(view.truth[kept]))


def annotated(view: PublicView) -> PublicView:
    """Burns in white calipers, dotted lines across the lesion and a label."""
    top, left, bottom, right = bounding_box(view.truth)
    row, column = view.click
    image = Image.fromarray(view.pixels).copy()
    pen = ImageDraw.Draw(image)
    for ends in np.array([[(left, row), (right, row)], [(column, top), (column, bottom)]]):
        for x, y in np.linspace(*ends, int(np.ptp(ends, axis=0).max()) // 8):
            pen.rectangle((x, y, x + 1, y + 1), 255)
        for x, y in ends:
            pen.line((x - 7, y, x + 7, y), 255, 2)
            pen.line((x, y - 7, x, y + 7), 255, 2)
    pen.text((left, bottom + 10), "LT BREAST 2:00", 255, font_size=18)
    return view._replace(pixels=np.asarray(image))


def off_centre(view: PublicView, share: float) -> PublicView:
    """Clicks this share of the lesion's inscribed radius from its centroid, in a seeded direction."""
    angle = np.random.default_rng(view.patient).uniform(0, 2 * np.pi)
    radius = ndimage.distance_transform_edt(np.pad(view.truth[bounding_box(view.truth).slices], 1)).max()
    return view._replace(
        click=Point(*(view.click + share * radius * np.array([np.sin(angle), np.cos(angle)])))
    )


def compressed(view: PublicView) -> PublicView:
    file = io.BytesIO()
    Image.fromarray(view.pixels).save(file, "JPEG", quality=20)
    return view._replace(pixels=np.asarray(Image.open(file)))


def framed(view: PublicView) -> PublicView:
    """Puts it on a black screen twice as deep and wide, so that the lesion is small in the picture."""
    frame = [(side // 2, side // 2) for side in view.truth.shape]
    truth = np.pad(view.truth, frame)
    return view._replace(pixels=np.pad(view.pixels, frame), truth=truth, click=centroid(truth))


CHANGES: dict[str, Callable[[PublicView], PublicView]] = {
    "spacing withheld": lambda view: view,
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
