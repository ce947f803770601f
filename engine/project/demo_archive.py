"""The window's demo is shipped ready made, with its outlines and results, so that it opens at once.

The archive holds the project's files as they are, except the scans, which are far smaller as JPEG.
"""

import io
import json
import shutil
import zipfile
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from sonocadx.engine.core.atomic import move_file, partial_beside
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.storage.hdf5 import encode_tree
from sonocadx.engine.storage.image_file import image_file, pack_scan
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Spacing
from sonocadx.imaging.scan import Pixels, Scan

ARCHIVE = files("sonocadx.resources") / "demo" / "demo.zip"
_SPACINGS = "spacings.json"
_QUALITY = 72


def compress_scans(project: Project) -> dict[str, bytes]:
    """Replace each scan by what its JPEG gives back, so that results are of the pixels that are shipped."""
    jpegs = {}
    for view in project.study.views:
        scan, content = project.scan(view), io.BytesIO()
        Image.fromarray(scan.pixels).save(content, "JPEG", quality=_QUALITY, optimize=True)
        jpegs[view.image] = content.getvalue()
        project.add_frame(view.image, 0, _scan(content.getvalue(), scan.panes[0].spacing))
    return jpegs


def pack_demo(project: Project, jpegs: dict[str, bytes], path: Path) -> None:
    spacings = {view.image: project.scan(view).panes[0].spacing for view in project.study.views}
    scans = set(map(image_file, jpegs))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_SPACINGS, json.dumps(spacings))
        for image, content in jpegs.items():
            archive.writestr(f"{image}.jpg", content, zipfile.ZIP_STORED)
        for file in sorted(project.path.rglob("*.h5")):
            if (name := file.relative_to(project.path).as_posix()) not in scans:
                archive.write(file, name)


def unpack_demo(path: Path) -> Job[None]:
    """Make the project at `path`, which must not exist. It appears whole or not at all."""
    staging = partial_beside(path)
    try:
        with ARCHIVE.open("rb") as file, zipfile.ZipFile(file) as archive:
            archive.extractall(staging, [name for name in archive.namelist() if name.endswith(".h5")])
            spacings = json.loads(archive.read(_SPACINGS))
            for done, (image, spacing) in enumerate(spacings.items()):
                yield Progress("Opening the demo", done, len(spacings))
                scan = _scan(archive.read(f"{image}.jpg"), Spacing(*spacing))
                (staging / image_file(image)).write_bytes(encode_tree(pack_scan(scan)))
        move_file(staging, path)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _scan(jpeg: bytes, spacing: Spacing) -> Scan:
    pixels: Pixels = np.array(Image.open(io.BytesIO(jpeg)))
    return Scan.whole(pixels, spacing)
