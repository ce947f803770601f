"""An endless supply of training patches: each lesion as another scanner and another reader might give it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, Point, bounding_box
from sonocadx.imaging.scan import Pixels
from sonocadx.imaging.segmentation.patch import CELLS, Patch, network_input
from sonocadx.imaging.segmentation.sampling import Floats, Greys, Sampler

SQUARE = np.ones(2)
FIRST_LOOK_SHARE = 0.25
CLICK_SDS = 0.1, 0.45
"""Of a careful and of a quick click, in radii of the largest circle inside the lesion."""
PATCHES_PER_VARIANT = 6
"""A variant takes as long to make as several patches."""

Lesion = tuple[Pixels, Mask]
GRID = np.indices((CELLS, CELLS)) - (CELLS - 1) / 2
RADIUS, ANGLE = np.hypot(*GRID), np.arctan2(*GRID)


class Variant(NamedTuple):
    picture: Sampler
    truth: Sampler
    centre: Floats
    deviations: Floats
    inscribed: float


class Examples:
    def __init__(self, lesions: Sequence[Lesion], random: Generator) -> None:
        self.lesions, self.random = lesions, random
        self.variants: dict[int, Variant] = {}

    def draw(self) -> tuple[Greys, Floats]:
        index = int(self.random.integers(len(self.lesions)))
        if index not in self.variants or self.random.random() < 1 / PATCHES_PER_VARIANT:
            self.variants[index] = variant(*self.lesions[index], self.random)
        return example(self.variants[index], self.random)


def variant(pixels: Pixels, truth: Mask, random: Generator) -> Variant:
    """Tilted, cropped, at another resolution, with other speckle, a frame or calipers."""
    images = [Image.fromarray(pixels), Image.fromarray(truth * np.uint8(255))]
    if random.random() < 0.6:
        rise = random.normal(0, 0.16)
        # A shear tilts the lesion and the layers, and leaves shadows running along the beam.
        shear = 1, 0, 0, rise, 1, -rise * sum(bounding_box(truth)[1::2]) / 2
        images = [
            one.transform(one.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
            for one in images
        ]
    if random.random() < 0.35:
        left, top, right, bottom = images[1].getbbox()
        room = random.uniform(0.05, 1.2, 4) * np.sqrt((right - left) * (bottom - top))
        box = np.clip([left, top, right, bottom] + room * [-1, -1, 1, 1], 0, images[0].size * 2)
        images = [one.crop(tuple(box.round())) for one in images]
    zoom = random.uniform(0.4, 1) * np.exp(random.normal(0, 0.1, 2))
    size = tuple(np.maximum(zoom * images[0].size, 32).astype(int).tolist())
    picture, drawn = (one.resize(size, Image.Resampling.BILINEAR) for one in images)
    truth = np.asarray(drawn) > 127
    if random.random() < 0.3:
        picture = picture.filter(ImageFilter.UnsharpMask(random.uniform(1, 4), int(random.integers(150)), 0))
    elif random.random() < 0.2:
        picture = picture.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.5)))
    if random.random() < 0.35:
        grains = random.normal(
            1, random.uniform(0.03, 0.3), (size[::-1] / random.uniform(1, (2, 4))).astype(int)
        )
        speckle = Image.fromarray(grains.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)
        picture = Image.fromarray((np.asarray(picture) * np.asarray(speckle)).clip(0, 255).astype(np.uint8))
    if random.random() < 0.15:
        frame = random.integers(0, min(size) // 4, (2, 2))
        picture, truth = Image.fromarray(np.pad(picture, frame)), np.pad(truth, frame)
    points = np.argwhere(truth)
    if random.random() < 0.25:
        burn_in(picture, points[:, ::-1], random)
    inscribed = ndimage.distance_transform_edt(np.pad(truth[bounding_box(truth).slices], 1)).max()
    return Variant(
        Sampler(np.asarray(picture)), Sampler(truth), points.mean(axis=0), points.std(axis=0), inscribed
    )


def burn_in(picture: Image.Image, points: Floats, random: Generator) -> None:
    """Calipers near the ends of one or two diameters, perhaps joined by dots, and a label."""
    pen, ink, arm = ImageDraw.Draw(picture), int(random.integers(190, 256)), random.uniform(3, 7)
    turn, crossed, dotted, thickness = (
        random.normal(0, 0.4),
        *random.integers(2, size=2),
        random.integers(1, 3),
    )
    for angle in (turn, turn + np.pi / 2)[: random.integers(1, 3)]:
        along = points @ (np.cos(angle), np.sin(angle))
        ends = points[[along.argmin(), along.argmax()]] + random.normal(0, 0.04 * np.ptp(along), (2, 2))
        for end in ends:
            for stroke in arm * np.array([[0.7, 0.7], [0.7, -0.7]] if crossed else [[1, 0], [0, 1]]):
                pen.line([*end - stroke, *end + stroke], ink, int(thickness))
        for dot in np.linspace(*ends, dotted * int(np.ptp(along) / random.uniform(4, 10))):
            pen.rectangle([*dot, *dot + (thickness - 1)], ink)
    label = "".join(random.choice(list("ABCEILNORSTUQ 0123456789:"), 10))
    pen.text(tuple(random.uniform(0, picture.size)), label, ink, font_size=int(random.integers(9, 20)))


def example(lesion: Variant, random: Generator) -> tuple[Greys, Floats]:
    """The network's input for one click, and the share of each cell that lies in the lesion."""
    angle, miss = (
        random.uniform(0, 2 * np.pi),
        min(abs(random.normal(0, random.choice(CLICK_SDS))), 1.2) * lesion.inscribed,
    )
    offset = miss * np.array([np.sin(angle), np.cos(angle)])
    click = Point(*np.clip(lesion.centre + offset, 0, np.subtract(lesion.picture.shape, 1)))
    if random.random() < FIRST_LOOK_SHARE:
        patch = Patch.first(click, lesion.picture.shape, SQUARE)
    else:
        patch = Patch.around(click, 2 * np.hypot(lesion.deviations, offset), SQUARE)
    # Were the patch always the lesion's size, the network would repeat its first guess and never mend it.
    patch = Patch(click, patch.radii * np.exp(random.normal(0, 0.24) + random.normal(0, 0.1, 2)))
    layers = [patch.read(lesion.picture), patch.read(lesion.truth), patch.tissue(lesion.picture)]
    if random.random() < 0.5:
        layers = deformed(layers, random)
    grey, truth, tissue = (one[:, ::-1] for one in layers) if random.random() < 0.5 else layers
    return network_input(toned(grey, truth, random), tissue), truth * tissue


def waves(random: Generator, count: int) -> Floats:
    """A smooth random field over the patch, with about this many bumps a side."""
    knots = Image.fromarray(random.normal(size=(count, count)).astype(np.float32))
    return np.asarray(knots.resize((CELLS, CELLS), Image.Resampling.BICUBIC))


def deformed(layers: list[Floats], random: Generator) -> list[Floats]:
    """Bent, and sometimes drawn out into spicules and notches, which few of the real outlines show."""
    count = int(random.integers(4, 12))
    shift = random.uniform(0, 20 / count) * np.array([waves(random, count), waves(random, count)])
    if random.random() < 0.35:
        corners = int(random.integers(12, 40))
        heights = random.normal(0, random.uniform(0.04, 0.14), corners).clip(-0.3, 0.2)
        shift += (
            GRID
            * np.interp(ANGLE, random.uniform(0, 2 * np.pi, corners), heights, period=2 * np.pi)
            * np.exp(-((RADIUS / 55) ** 4))
        )
    cells = (GRID + shift + (CELLS - 1) / 2).clip(0, CELLS - 1.001)
    (rows, columns), (down, across) = cells.astype(np.intp), cells % 1
    index = rows * CELLS + columns

    def read(layer: Floats) -> Floats:
        above, below = (
            (1 - across) * layer.take(at) + across * layer.take(at + 1) for at in (index, index + CELLS)
        )
        return above + down * (below - above)

    return [read(layers[0]), read(layers[1]), layers[2].take(index)]


def toned(grey: Floats, truth: Floats, random: Generator) -> Floats:
    """With another gain, grey map and dynamic range, and another echo in the lesion and behind it."""
    grey = np.maximum(grey, 0).astype(np.float32) / 255
    if random.random() < 0.25:
        grey *= np.exp(
            random.normal(-0.05, 0.33) * ndimage.uniform_filter(truth, int(random.integers(3, 12)))
        )
    if random.random() < 0.07:
        fluid = (3 * waves(random, int(random.integers(6, 20))) - 2).clip(0, 1)
        grey *= 1 - random.uniform(0.5, 0.95) * fluid * truth
    if random.random() < 0.25:
        path = np.cumsum(truth, axis=0)
        grey *= np.exp(random.normal(-0.2, 0.45) * (path / (path.max() + 1)) ** 2)
    grey *= np.exp(random.uniform(0, 0.15) * waves(random, 3))
    grey = grey ** float(np.exp(random.normal(0, 0.28)))
    black = random.uniform(0, 0.45) * grey.mean() * (random.random() < 0.3)
    return 255 * ((grey - black) * np.exp(random.normal(0.1, 0.25))).clip(0, 1)
