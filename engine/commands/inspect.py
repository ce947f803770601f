"""`sonocadx inspect` says what import would make of each file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing.inspect import Inspected, inspect_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="files, folders, DICOMDIRs or ZIP archives"
    )


def run(options: Namespace) -> Output:
    files = with_progress(inspect_files(options.paths))
    lines = [f"{file.path}: {_describe(file)}" for file in files]
    lines.append(f"{sum(file.usable for file in files):,} of {count_of(len(files), 'file')} can be imported.")
    return Output({"files": [file._asdict() for file in files]}, "\n".join(lines))


def _describe(file: Inspected) -> str:
    if not file.usable:
        return f"skipped: {file.reason}"
    if file.rows is None:  # A mask that is no picture.
        return file.warning or ""
    facts = [
        f"{file.columns} × {file.rows}",
        f"{file.frames} frames" if file.frames != 1 else "",
        f"{file.spacing_x_mm:.4f} × {file.spacing_y_mm:.4f} mm a pixel" if file.spacing_x_mm else "no scale",
        file.warning or "",
        "colour flow" if file.has_colour else "",
        "calipers" if file.has_calipers else "",
    ]
    return ", ".join(filter(None, facts))
