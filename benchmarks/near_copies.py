"""This script measures the search for near-copies on BUS-BRA, with copies planted by known changes.

python benchmarks/near_copies.py ../shared/bus-bra/Images
"""

import io
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from sonocadx.engine.cohort.signatures import matches, signature
from sonocadx.engine.core.jobs import finish
from sonocadx.imaging.scan import Scan

EACH = 50
CHANGES = ("resized", "JPEG", "annotated", "cropped 5 %", "cropped 10 %", "cropped 15 %", "all of these")


def changed(image, change, random):
    """A crop takes up to that share from each edge."""
    everything = change == "all of these"
    if change.startswith("cropped") or everything:
        left, top, right, bottom = random.uniform(0, 0.1 if everything else int(change.split()[1]) / 100, 4)
        width, height = image.size
        image = image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
    if change == "resized" or everything:
        image = image.resize([int(side * random.uniform(0.5, 1.5)) for side in image.size])
    if change == "annotated" or everything:
        draw = ImageDraw.Draw(image := image.copy())
        for place in random.uniform(0.2, 0.8, (4, 2)) * image.size:
            draw.text(tuple(place), "+", 255, font_size=26)
        draw.text((10, image.height - 30), "LT UOQ 1.24 cm", 255, font_size=20)
    if change == "JPEG" or everything:
        image.point(lambda grey: 255 * (grey / 255) ** 0.8).save(file := io.BytesIO(), "JPEG", quality=40)
        image = Image.open(file)
    return image


def main(folder):
    paths, random = sorted(folder.glob("*.png")), np.random.default_rng(1)
    images = [Image.open(path).convert("L") for path in paths]
    sources = random.choice(len(paths), EACH * len(CHANGES), replace=False).tolist()
    planted = {(source, len(paths) + n): CHANGES[n // EACH] for n, source in enumerate(sources)}
    images += [changed(images[source], change, random) for (source, _), change in planted.items()]
    start = time.process_time()
    found = finish(matches([signature(Scan.whole(np.asarray(image))) for image in images]))
    print(f"{len(images):,} pictures in {time.process_time() - start:.1f} s of CPU")
    recalled = Counter(planted[match[:2]] for match in found if match[:2] in planted)
    for change in CHANGES:
        print(f"{change}: {recalled[change]} of {EACH} found")
    for match in found:
        if match.second < len(paths):
            print(f"As published: {paths[match.first].name}, {paths[match.second].name}, {match.similarity}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
