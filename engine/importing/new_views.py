"""A scan becomes a view here, with its mask, its centre and its scale."""

from collections.abc import Sequence
from typing import NamedTuple

from sonocadx.engine.importing.outlines import Reference
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.storage.image_file import image_name
from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.geometry import Box


class Placed(NamedTuple):
    scan: Found
    view: View


def new_view(scan: Found, number: int, stamp: Stamp, boxes: Sequence[Box]) -> View:
    return View(
        id=number,
        lesion="",
        image=image_name(scan.fingerprint, scan.panes, scan.calibrated, boxes),
        reference="",
        centre=None,
        spacing=None,
        simulated=scan.simulated,
        imported=stamp,
        frames=scan.frames,
        frame_ms=scan.tags.frame_ms,
        fingerprint=scan.fingerprint,
        scanner=scan.tags.scanner,
        side=scan.tags.side,
        calibrated=scan.calibrated,
        doppler=scan.doppler,
        calipers=scan.calipers,
        blanked=scan.blanked,
        lossy=scan.tags.lossy,
    )


def updated_view(view: View, scan: Found, reference: Reference | None, new: bool) -> View:
    """Add what the scan's row and mask say. A new loop is measured on the frame that its mask outlines."""
    entry, frame = scan.entry, reference.frame if reference else 0
    if reference:
        view = view._replace(
            reference=reference.name, reference_frame=frame, frame=frame if new else view.frame
        )
    centre = (entry and entry.centre) or (reference and reference.centre)
    if centre and view.frame == frame:
        view = view._replace(centre=centre)
    if entry and entry.spacing and not view.calibrated:
        view = view._replace(spacing=entry.spacing)
    return view
