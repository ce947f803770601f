"""Gathers all that the networks learn from into one folder.

It holds the two public data sets, simulated scans, pictures that show no breast, and the ImageNet weights.
SONOCADX_DATA names the folder with breast-usg, bus-bra and dicom (default: ../shared).
"""

import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from opinion_network import ATTO, EFFICIENT
from packed_scans import NOT_BREAST, SIMULATED, Labels, PackedScan, write_scans
from PIL import Image

from sonocadx.imaging.io.read import read_frames
from sonocadx.imaging.phantom.simulate import plan_lesions, render

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from public_scans import DATA, breast_usg, bus_bra

SIMULATED_SCANS = 150
SIMULATION_SEED = 7_000_001
"""Far from the seeds of the demo study and the benchmarks."""
OTHER_ULTRASOUND = (
    "GREYSCALE_IMAGE",
    "JPEGLosslessP14SV1_3s_2f_u_08_08",
    "RGB_IMAGE",
    "examples_ybr_color",
    "gdcm-US-ALOKA-16",
)
"""The second echocardiogram and the fetal scan are kept back, to try the gate on."""
PHOTOGRAPHS = (
    "astronaut.png brick.png camera.png cell.png chessboard_GRAY.png clock_motion.png coffee.png grass.png "
    "gravel.png horse.png hubble_deep_field.jpg ihc.png moon.png page.png phantom.png retina.jpg text.png"
)
"""These come with scikit-image, free of copyright."""


def public_scans() -> Iterator[PackedScan]:
    for view in breast_usg() + bus_bra():
        labels = Labels(*(getattr(view, field) for field in Labels._fields))
        yield PackedScan(labels, view.pixels, view.truth)


def simulated_scans() -> Iterator[PackedScan]:
    """Every other lesion is strongly spiculated."""
    for number, phantom in enumerate(plan_lesions(SIMULATION_SEED, SIMULATED_SCANS)):
        if number % 2 == 0:
            phantom = replace(phantom, spiculation=0.6 + phantom.spiculation)
        scan, truth = render(phantom, 0)
        yield PackedScan(Labels(SIMULATED, number, f"simulated-{number}"), scan.pixels, truth)


def other_pictures() -> Iterator[PackedScan]:
    for number, name in enumerate(OTHER_ULTRASOUND):
        for frame in list(read_frames(DATA / "dicom" / "us" / f"{name}.dcm"))[::6]:
            for pane in frame.scan.panes:
                pixels = frame.scan.grey[pane.box.slices].round().astype(np.uint8)
                yield PackedScan(Labels(NOT_BREAST, number, name), pixels, np.zeros(pixels.shape, bool))
    for number, name in enumerate(PHOTOGRAPHS.split(), len(OTHER_ULTRASOUND)):
        pixels = np.asarray(Image.open(files("skimage.data") / name).convert("L"))
        yield PackedScan(Labels(NOT_BREAST, number, name), pixels, np.zeros(pixels.shape, bool))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the packed scans and, later, the checkpoints")
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    write_scans(work, [*public_scans(), *simulated_scans(), *other_pictures()])
    for backbone in ATTO, EFFICIENT:
        weights = hf_hub_download(f"timm/{backbone.name}", "model.safetensors", revision=backbone.revision)
        shutil.copyfile(weights, backbone.file(work))


if __name__ == "__main__":
    main()
