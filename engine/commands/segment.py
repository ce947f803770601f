"""`sonocadx segment` outlines the images of a clicks table, without a project."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.outlining.batch import segment_clicks
from sonocadx.engine.study.marks import AUTOMATIC, Method


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("clicks", type=Path, metavar="CLICKS.csv", help="columns image, x, y and optionally spacing_mm")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the masks")
    add(
        "--method",
        choices=list(map(str, AUTOMATIC)),
        default="horsch",
        help="how to outline (default: horsch)",
    )


def run(options: Namespace) -> Output:
    written = with_progress(segment_clicks(options.clicks, options.out, Method(options.method)))
    lines = [f"Wrote {count_of(len(written), 'mask')} to {options.out}."]
    lines += [f"  Review {mask.mask}: {', '.join(mask.doubts)}" for mask in written if mask.doubts]
    return Output({"method": options.method, "masks": [mask._asdict() for mask in written]}, "\n".join(lines))
