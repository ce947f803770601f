"""`sonocadx pixels` checks a project's images for burned-in names."""

import re
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing import burned_in_text as pixels
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Box


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--sheet", type=Path, metavar="DIR", help="write the contact sheet into this new folder")
    add("--blank", action="append", default=[], metavar="SCANNER:X,Y,W,H", help="black out a box, for good")
    add("--sign-off", metavar="CODE", help="the code on the sheet's last page")


def run(options: Namespace) -> Output:
    if options.sign_off and (options.blank or options.sheet):
        raise InputError("--sign-off comes on its own, after you have looked at the sheet.")
    with closing(Project(options.project)) as project:
        if options.blank:
            with_progress(pixels.blank_boxes(project, _boxes(project, options.blank)))
        if options.sign_off:
            pixels.sign_off_sheet(project, options.sign_off)
        if options.sheet:
            if not pixels.awaiting(project.study):
                raise InputError(f"{project.path}: no image is waiting to be signed off.")
            pages = with_progress(pixels.write_contact_sheet(project, options.sheet))
            warn(f"Wrote {count_of(pages, 'page')} to {options.sheet}. The last says how to sign off.")
    rows = [
        (
            number,
            name,
            len(views),
            sum(view.pixels_unchecked for view in views),
            sum(bool(view.signed_off) for view in views),
        )
        for number, (name, views) in enumerate(pixels.views_by_scanner(project.study).items(), 1)
    ]
    keys = "number", "name", "views", "unchecked", "signed_off"
    header = "Scanner", "Make and size", "Views", "Not checked", "Signed off"
    table = TextTable("Burned-in text", header, [list(map(str, row)) for row in rows])
    return Output({"scanners": [dict(zip(keys, row, strict=True)) for row in rows]}, str(table))


def _boxes(project: Project, texts: Sequence[str]) -> dict[str, list[Box]]:
    scanners, boxes = list(pixels.views_by_scanner(project.study).items()), defaultdict(list)
    for text in texts:
        if not re.fullmatch(r"\d{1,6}:\d{1,6}(,\d{1,6}){3}", text):
            raise InputError(f"The box '{text}' is not scanner:x,y,width,height, such as 1:0,0,640,40.")
        number, x, y, width, height = map(int, re.split("[:,]", text))
        if not 1 <= number <= len(scanners):
            raise InputError(f"There is no scanner {number}: the project has {len(scanners)}.")
        name, views = scanners[number - 1]
        box = Box(y, x, y + height, x + width)
        if not project.scan(views[0]).pixels[box.slices].size:
            raise InputError(f"The box '{text}' holds no pixel of '{name}'.")
        boxes[name].append(box)
    return boxes
