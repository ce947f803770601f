"""Draws calipers and typed text, so that the networks meet them on lesions of every kind."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from sonocadx.imaging.scan import Pixels
from sonocadx.imaging.segmentation.sampling import Floats

LETTERS = list("AABCDEEILMMNOQRSTUX  0123456789:.")
STRAIGHT, CROSSED = np.array([[1, 0], [0, 1]]), np.array([[0.7, 0.7], [0.7, -0.7]])


def draw_ink(shape: tuple[int, ...], lesion: Floats, random: Generator) -> Pixels:
    """Returns a picture that is 255 where a scanner wrote. `lesion` holds the x and y of its pixels."""
    picture = Image.new("L", shape[::-1])
    pen = ImageDraw.Draw(picture)
    turn = random.normal(0, random.choice([0.05, 0.5]))
    for angle in (turn, turn + np.pi / 2)[: random.choice(3, p=[0.15, 0.25, 0.6])]:
        _draw_calipers(pen, lesion, angle, random)
    if random.random() < 0.06:
        room = random.uniform(3, 40, 4)
        pen.rectangle([*lesion.min(axis=0) - room[:2], *lesion.max(axis=0) + room[2:]], outline=255)
    below = lesion[:, 0].min(), lesion[:, 1].max()
    for place in (random.normal(below, 30), random.uniform(-40, picture.size))[: random.integers(3)]:
        label = "".join(random.choice(LETTERS, random.integers(3, 15)))
        pen.text(tuple(place), label, 255, font_size=int(random.integers(9, 22)))
    return np.asarray(picture)


def _draw_calipers(pen: ImageDraw.ImageDraw, lesion: Floats, angle: float, random: Generator) -> None:
    """Marks near the two ends of a diameter, perhaps numbered or joined by dots."""
    direction = np.array([np.cos(angle), np.sin(angle)])
    along = (lesion - lesion.mean(axis=0)) @ direction
    ends = lesion[[along.argmin(), along.argmax()]]
    if random.random() < 0.5:
        ends = lesion.mean(axis=0) + np.outer([along.min(), along.max()], direction)
    ends = ends + random.normal(0, 0.04 * np.ptp(along), (2, 2))
    strokes = random.uniform(3, 8) * (CROSSED if random.random() < 0.4 else STRAIGHT)
    thickness = int(random.integers(1, 3))
    for end in ends:
        for stroke in strokes:
            pen.line([*end - stroke, *end + stroke], 255, thickness)
    if random.random() < 0.3:
        pen.text(tuple(ends[0] - 14), str(random.integers(1, 4)), 255, font_size=11)
    if random.random() < 0.5:
        for dot in np.linspace(*ends, int(np.ptp(along) / random.uniform(3, 10))):
            pen.rectangle([*dot, *dot + (thickness - 1)], 255)
