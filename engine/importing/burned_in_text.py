"""This checks the stored pixels for burned-in names, with a contact sheet, black boxes and a sign-off."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np

from sonocadx.engine.core.atomic import new_folder
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.storage.image_file import image_name
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp, Study, View
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.deidentify import blank_inside
from sonocadx.imaging.scan import Pixels, Scan
from sonocadx.imaging.thumbnails import TILE, contact_page, thumbnail

PER_PAGE = 12
Boxes = Mapping[str, Sequence[Box]]


def pixel_status(view: View) -> str:
    if view.signed_off:
        return "signed off"
    if view.pixels_unchecked:
        return "pixels not checked"
    return "simulated" if view.simulated else "banners blanked"


def views_by_scanner(study: Study) -> dict[str, list[View]]:
    """Group the views, with the scanners in the order of their first import."""
    views = defaultdict(list)
    for view in study.views:
        views[view.scanner].append(view)
    return dict(views)


def all_frames_at_once(project: Project, view: View) -> Scan:
    """Show the brightest that each pixel gets, so that text in any frame of a loop shows."""
    scan = project.scan(view)
    if view.frames == 1:
        return scan
    frames = (np.atleast_3d(project.frame(view, index).pixels) for index in range(view.frames))
    brightest = reduce(np.maximum, frames)
    return replace(scan, pixels=brightest[..., 0] if brightest.shape[2] == 1 else brightest)


def tile(project: Project, view: View) -> Pixels:
    scan = all_frames_at_once(project, view)
    return thumbnail(scan.pixels, scan.panes[0].spacing, TILE)


def sign_off(project: Project, views: Iterable[View], author: str = "") -> None:
    stamp = Stamp.now(author)
    with project.marking:
        now = project.study.view_by_id
        project.save_views(
            [now[view.id]._replace(signed_off=stamp) for view in views if view.id in now], author
        )


def awaiting(study: Study) -> list[View]:
    """List the views that nobody has signed off, a scanner at a time."""
    views = (view for group in views_by_scanner(study).values() for view in group)
    return [view for view in views if not view.signed_off and not view.simulated]


def sheet_code(views: Iterable[View]) -> str:
    """Give the code that is printed on the sheet alone, and holds for just those pixels."""
    return hashlib.sha256(" ".join(view.image for view in views).encode()).hexdigest()[:8]


def sign_off_sheet(project: Project, code: str) -> None:
    views = awaiting(project.study)
    if code.lower() != sheet_code(views):
        raise InputError(
            f"'{code}' is not the code of the images as they are now. Write the contact sheet again, "
            "and take the code from its last page."
        )
    sign_off(project, views)


def write_contact_sheet(project: Project, out: Path) -> Job[int]:
    """Write the pages, and return their number."""
    views, scanners = awaiting(project.study), list(views_by_scanner(project.study))
    pages = [views[start : start + PER_PAGE] for start in range(0, len(views), PER_PAGE)]
    last = f"If no page shows an identifier: sonocadx pixels PROJECT --sign-off {sheet_code(views)}"

    def write(folder: Path, number: int) -> None:
        tiles = [
            (
                tile(project, view),
                f"{view.lesion}, scanner {scanners.index(view.scanner) + 1}, {pixel_status(view)}",
            )
            for view in pages[number - 1]
        ]
        heading = f"Page {number} of {len(pages)}. It may show names."
        if project.study.simulated:
            heading = f"{SIMULATED}. {heading}"
        page = contact_page(tiles, heading, last if number == len(pages) else "")
        page.save(folder / f"page-{number:04d}.png", compress_level=1)

    with (
        new_folder(out, project.path) as folder,
        closing(in_parallel(partial(write, folder), range(1, len(pages) + 1))) as results,
    ):
        for done, _ in enumerate(results, 1):
            yield Progress("Drawing the contact sheet", done, len(pages))
    return len(pages)


def store_blanked(project: Project, name: str, frames: Iterable[Scan], boxes: Sequence[Box]) -> None:
    for index, scan in enumerate(frames):
        project.add_frame(
            name, index, replace(scan, pixels=blank_inside(scan.pixels, boxes)) if boxes else scan
        )


def write_blanked(project: Project, boxes: Boxes) -> Job[dict[int, str]]:
    """Write copies of the scanners' stored images with the boxes black. Return their names, by view."""

    def write(view: View) -> str:
        name, as_stored = image_name(view.image, boxes[view.scanner]), view._replace(spacing=None)
        frames = (project.frame(as_stored, index) for index in range(view.frames))
        store_blanked(project, name, frames, boxes[view.scanner])
        return name

    views = [view for view in project.study.views if boxes.get(view.scanner)]
    names = {}
    with closing(in_parallel(write, views)) as results:
        for view, name in zip(views, results, strict=True):
            names[view.id] = name
            yield Progress("Blanking", len(names), len(views))
    return names


def with_images(study: Study, names: Mapping[int, str]) -> Study:
    return replace(
        study, views=tuple(view._replace(image=names.get(view.id, view.image)) for view in study.views)
    )


def blank_boxes(project: Project, boxes: Boxes) -> Job[None]:
    """Blank the boxes for good, in every image of each scanner, and in those that are imported later."""
    project.require_writable()
    try:
        names = yield from write_blanked(project, boxes)
        with project.marking:
            study = project.study
            added = {scanner: (*study.boxes.get(scanner, ()), *new) for scanner, new in boxes.items()}
            project.save_study(replace(with_images(study, names), boxes={**study.boxes, **added}))
    finally:
        project.remove_unused_images()
