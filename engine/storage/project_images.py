"""This module stores and reads a project's pixels, a file for each frame and each imported mask."""

import numpy as np

from sonocadx.engine.core.atomic import PARTIAL_SUFFIX
from sonocadx.engine.storage.folder import GIVEN_UP, ProjectFolder
from sonocadx.engine.storage.hdf5 import write_tree
from sonocadx.engine.storage.image_file import fingerprint, image_file, pack_scan, unpack_scan
from sonocadx.engine.storage.spare import STUDY
from sonocadx.engine.study.records import View
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import Scan


class ProjectImages(ProjectFolder):
    def add_frame(self, name: str, index: int, scan: Scan) -> None:
        self.require_writable()
        self.require_whole(STUDY)
        write_tree(self.path / image_file(name, index), pack_scan(scan), compress=True)

    def add_mask(self, mask: Mask) -> str:
        scan = Scan.whole(mask.view(np.uint8))
        self.add_frame(name := fingerprint(scan.pixels), 0, scan)
        return name

    def remove_unused_images(self, damaged_too: bool = False) -> None:
        """Delete the pixels that no view uses and, if asked, their damaged copies that were given up."""
        self.require_whole(STUDY)
        # From the file, not from memory: a commit can be interrupted after its rename.
        views = self.read(STUDY)["views"]
        used = {*views["image"], *filter(None, views["reference"])}
        for file in list(self.path.glob("images/*")):
            if file.suffix in (".h5", PARTIAL_SUFFIX) and file.name.partition(".")[0] not in used:
                file.unlink()
        for file in list(self.path.glob(f"{GIVEN_UP}/images-*")) if damaged_too else ():
            if file.name.removeprefix("images-").partition(".")[0] not in used:
                file.unlink()

    def scan(self, view: View) -> Scan:
        """Read the frame that is measured."""
        return self.frame(view, view.frame)

    def frame(self, view: View, index: int) -> Scan:
        """Read one frame. Each is a file of its own, so this reads and checks no other."""
        return unpack_scan(self.read(image_file(view.image, index))).rescaled(view.spacing)

    def reference(self, view: View) -> Mask | None:
        if not view.reference or view.frame != view.reference_frame:
            return None
        return unpack_scan(self.read(image_file(view.reference))).pixels > 0
