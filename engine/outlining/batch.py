"""This module outlines the images of a clicks table into mask files, without a project."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.study.marks import Method
from sonocadx.engine.tables.clicks import Click, read_clicks
from sonocadx.imaging.io.masks import write_mask
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.scan import ImageError


class Written(NamedTuple):
    image: str
    mask: str
    doubts: tuple[str, ...]


def segment_clicks(path: Path, out: Path, method: Method = Method.HORSCH) -> Job[list[Written]]:
    """Write a mask for each row of a clicks table, or none unless every row can be outlined."""
    table, clicks = read_clicks(path)
    images = {click.image.resolve() for click in clicks}
    first_with: dict[str, Click] = {}
    for click in clicks:
        name = _mask_name(click)
        if (first := first_with.setdefault(name.casefold(), click)) is not click:
            raise table.error(click.row, f"this row and row {first.row.number} would both write {name}")
        if (out / name).resolve() in images:
            raise table.error(
                click.row, f"the mask would overwrite the image {out / name}. Choose another folder"
            )

    # On the same disk as `out`, so that moving the masks there cannot fail halfway.
    nearest = next(folder for folder in (out.resolve(), *out.resolve().parents) if folder.is_dir())
    with TemporaryDirectory(dir=nearest) as staging:

        def outline(click: Click) -> Written:
            try:
                scan = read_image(click.image).scan.scaled(click.spacing)
                mask, doubts = outline_by(method, scan, click.centre)
                write_mask(Path(staging, _mask_name(click)), mask)
            except ImageError as error:
                raise table.error(click.row, f"{click.image}: {error}") from None
            return Written(str(click.image), str(out / _mask_name(click)), doubts)

        written = []
        with closing(in_parallel(outline, clicks)) as results:
            for result in results:
                written.append(result)
                yield Progress("Outlining", len(written), len(clicks))
        out.mkdir(parents=True, exist_ok=True)
        for name in map(_mask_name, clicks):
            Path(staging, name).replace(out / name)
    return written


def _mask_name(click: Click) -> str:
    return f"{click.image.stem}.png"
