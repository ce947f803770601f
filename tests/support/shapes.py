"""These pictures' right answers are known by construction."""

import numpy as np
from PIL import Image
from scipy import ndimage

from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.phantom.simulate import write_dicom
from sonocadx.imaging.scan import Pane, Scan

SHAPE = 120, 160
CENTRE = 50, 70
RADII = 15, 25


def ellipse():
    rows, columns = np.indices(SHAPE)
    return np.hypot((rows - CENTRE[0]) / RADII[0], (columns - CENTRE[1]) / RADII[1]) <= 1


def pixels(seed):
    noise = np.random.default_rng(seed).normal(0, 6, SHAPE)
    return (np.where(ellipse(), 40, 150) + noise).astype(np.uint8)


def speckled(lesion, inside=35, outside=110):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=lesion.shape), (1, 2))
    clean = ndimage.gaussian_filter(np.where(lesion, float(inside), outside), 1)
    return np.clip(clean * (1 + 0.2 * noise / noise.std()), 0, 255).astype(np.uint8)


def with_flow(grey):
    painted = np.dstack([grey] * 3)
    painted[80:100, 60:100] = [[(150 + 2 * step, 4 * step, 0) for step in range(40)]]
    return painted


def with_calipers(grey, places=((50, 45), (52, 95))):
    marked = grey.copy()
    for row, column in places:
        marked[row - 5 : row + 6, column] = marked[row, column - 5 : column + 6] = 255
    return marked


def loop(frames):
    return np.stack([pixels(100 + frame) for frame in range(frames)])


def save_scan(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels(seed)).save(path)
    return path


def save_mask(path, mask=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((ellipse() if mask is None else mask).astype(np.uint8) * 255).save(path)
    return path


def save_dicom(path, seed, patient, series="1", picture=None, tissue=None, **tags):
    """The file has 0.2 mm a pixel, and passes for a real scanner's."""
    import pydicom

    path.parent.mkdir(parents=True, exist_ok=True)
    scan = Scan(pixels(seed), (Pane(tissue or Box(0, 0, *SHAPE), Spacing(0.2, 0.2)),), True)
    write_dicom(path, scan, patient, series, seed)
    dataset = pydicom.dcmread(path)
    if picture is not None:
        dataset.set_pixel_data(picture, "RGB" if picture.shape[-1] == 3 else "MONOCHROME2", 8)
    dataset.update(
        {"Manufacturer": "Acme", "ManufacturerModelName": "One", "PatientName": "Doe^Jane", **tags}
    )
    dataset.save_as(path)
    return path


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def snapshot(folder):
    """Give every stored byte under a folder."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.stem != "lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}
