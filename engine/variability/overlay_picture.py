"""This module writes a lesion's scans, with the outline from each click, as a picture file."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from sonocadx.engine.core.atomic import new_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import NOTICE, SIMULATED
from sonocadx.engine.storage.project import Project
from sonocadx.engine.variability.clicks import CLICK_COLOURS, Overlay


def check_overlay(project: Project, lesion: str, path: Path) -> None:
    """Refuse a bad lesion or file name before the analysis, so that it does not run in vain."""
    if lesion not in project.study.lesions:
        raise InputError(f"{project.path}: there is no lesion '{lesion}'.")
    if path.suffix.lower() != ".png" or path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: give the name of a .png file, in a folder that exists.")
    if any(view.pixels_unchecked for view in project.study.views_of[lesion]):
        raise InputError(
            f"The pixels of '{lesion}' have not been checked for burned-in names, so they cannot be written "
            "out. Sign them off with 'sonocadx pixels'."
        )


def write_overlay(path: Path, overlays: Sequence[Overlay]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((5 * len(overlays), 5), layout="constrained")
    for axes, (_, scan, clicks, outlines) in zip(
        figure.subplots(1, len(overlays), squeeze=False)[0], overlays, strict=True
    ):
        spacing = scan.spacing_at(clicks[0].point)
        axes.imshow(scan.pixels, "gray", vmin=0, vmax=255, aspect=spacing.depth_mm / spacing.width_mm)
        markers = []
        for click, curves, colour in zip(clicks, outlines, cycle(CLICK_COLOURS)):
            markers += axes.plot(click.point.column, click.point.row, "+", color=colour)
            for curve in curves:
                axes.plot(curve[:, 1], curve[:, 0], color=colour, linewidth=0.8)
        dark = {"facecolor": "black", "labelcolor": "white", "fontsize": 7}
        legend = axes.legend(markers, [click.by for click in clicks], loc="lower left", **dark)
        for text in legend.get_texts():
            text.set_parse_math(False)
        axes.set_axis_off()
    simulated = any(drawn.view.simulated for drawn in overlays)
    lesion = overlays[0].view.lesion
    figure.suptitle(f"{lesion} · {SIMULATED}" if simulated else lesion, parse_math=False)
    figure.supxlabel(f"Each click, with its outline and its output. {NOTICE}", fontsize=8)
    with new_file(path) as file:
        figure.savefig(file, format="png", dpi=150)
