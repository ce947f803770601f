"""An opinion is saved as one page of PDF. It holds close-ups of the lesion, and no name of a file."""

import textwrap
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.processes import processes
from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.core.wording import NOTICE, SIMULATED, local
from sonocadx.engine.frozen_model import opinion_words as words
from sonocadx.engine.frozen_model.evidence import evidence_tint
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.model_words import accuracy_sentence, model_description
from sonocadx.engine.frozen_model.opinion import ScoredLesion
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.frozen_model.views import OpenView, Outlined
from sonocadx.imaging.geometry import Box, Spacing, bounding_box
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Pixels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PAGE_MM, _MARGIN_MM, _PICTURES_MM = (210, 297), 18, 62
_MM_PER_POINT = 25.4 / 72
_MOST_PICTURES, _MOST_WARNINGS = 4, 5
_INK, _GREY, _AMBER = "#1b2026", "#56606c", "#8a4b00"


class CloseUp(NamedTuple):
    title: str
    pixels: Pixels
    spacing: Spacing
    curves: Sequence[Curve]
    tint: Pixels | None


class Line(NamedTuple):
    """This is a paragraph or, with several cells, a row of the descriptors."""

    cells: Sequence[str]
    points: float = 10
    colour: str = _INK
    bold: bool = False
    gap_mm: float = 1.0


class Sheet(NamedTuple):
    """This is all that the page shows, so that another process can draw it."""

    above: Sequence[Line]
    close_ups: Sequence[CloseUp]
    below: Sequence[Line]


def opinion_sheet(model: Model, lesion: ScoredLesion, views: Sequence[OpenView]) -> Sheet:
    if (opinion := lesion.opinion) is None:
        raise InputError(f"There is no opinion to save. {words.refusal_sentence(lesion)}")
    notice = f"{NOTICE} {SIMULATED}." if lesion.simulated else NOTICE
    above = [
        Line(["The computer's second opinion"], 13, _GREY),
        Line([notice], 11, _AMBER, bold=True, gap_mm=5),
        Line([f"BI-RADS {opinion.category.value}"], 26, bold=True),
        Line([words.category_sentence(opinion.category)], 13, gap_mm=2),
        Line([words.probability_sentence(opinion)], 13, bold=True),
        Line(
            [f"{words.basis_sentence(lesion, opinion)} {words.threshold_sentence(model, opinion)}"], gap_mm=7
        ),
    ]
    close_ups = _close_ups(model, views)
    below = []
    if any(close_up.tint is not None for close_up in close_ups):
        below.append(Line([words.EVIDENCE_MEANING], 8, _GREY, gap_mm=3))
    below.append(Line(["Description", "", "Confidence" if lesion.descriptors else ""], bold=True))
    below += [Line(row) for row in words.description_rows(lesion)]
    below[-1] = below[-1]._replace(gap_mm=4)
    warnings = [*words.image_model_warnings(model), *words.lesion_warnings(model, lesion)]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS - 1 :] = [f"There are {len(warnings) - _MOST_WARNINGS + 1} more warnings."]
    below += [Line([warning], 9, _AMBER) for warning in warnings]
    about = [
        f"{model_description(model)}. {words.seen_sentence(model, opinion)}",
        *map(accuracy_sentence, model.accuracy()),
        words.RETRAINING_MEANING,
        *model.facts.credits,
        f"Made by sonocadx {versions_of()['sonocadx']} on {local(datetime.now(UTC))}. {NOTICE}",
    ]
    below.append(Line(["About the model"], bold=True))
    return Sheet(above, close_ups, [*below, *(Line([text], 8, _GREY) for text in about)])


def save_sheet(path: Path, sheet: Sheet) -> None:
    from sonocadx.engine.render.chart_matplotlib import figure_bytes

    if path.suffix.lower() != ".pdf":
        raise InputError(f"{path}: the name must end in .pdf.")
    replace_file(path, figure_bytes(_draw(sheet), "pdf"))


def save_sheet_elsewhere(path: Path, sheet: Sheet) -> None:
    """Draw in another process, since drawing holds the GIL and would stall a window."""
    with processes(1) as pool:
        pool.submit(save_sheet, path, sheet).result()


def _close_ups(model: Model, views: Sequence[OpenView]) -> list[CloseUp]:
    """Show each view with its outline and, where there is room, again with what moved the score."""
    outlined, tinted = [], []
    for number, view in enumerate(views, 1):
        if view.outlined and not view.outlined.examination.refusal:
            scan, box = view.picture.scan, _surroundings(view, view.outlined)
            curves = [curve - (box.top, box.left) for curve in view.outlined.curves]
            spacing = scan.spacing_at(view.outlined.outline.centre)
            close_up = CloseUp(f"View {number}", scan.pixels[box.slices], spacing, curves, None)
            outlined.append(close_up)
            if not isinstance(model.base, SavedModel) and (tint := evidence_tint(view)) is not None:
                title = f"View {number}: what moved the score"
                tinted.append(close_up._replace(title=title, curves=[], tint=tint[box.slices]))
    return [*outlined, *tinted][:_MOST_PICTURES]


def _surroundings(view: OpenView, outlined: Outlined) -> Box:
    """Keep to the tissue near the lesion, which leaves out the banners that may name the patient."""
    scan, lesion = view.picture.scan, bounding_box(outlined.outline.mask)
    centre = outlined.outline.centre
    pane = next((pane for pane in scan.panes if pane.box.holds(centre)), scan.panes[0]).box
    reach = max(lesion.bottom - lesion.top, lesion.right - lesion.left) // 3 + min(scan.shape) // 10
    return Box(
        top=min(lesion.top, max(lesion.top - reach, pane.top)),
        left=min(lesion.left, max(lesion.left - reach, pane.left)),
        bottom=max(lesion.bottom, min(lesion.bottom + reach, pane.bottom)),
        right=max(lesion.right, min(lesion.right + reach, pane.right)),
    )


def _draw(sheet: Sheet) -> "Figure":
    from matplotlib.figure import Figure

    width, height = _PAGE_MM
    figure = Figure(np.divide(_PAGE_MM, 25.4).tolist())
    top = _write(figure, sheet.above, _MARGIN_MM)
    step = (width - 2 * _MARGIN_MM + 3) / max(len(sheet.close_ups), 2)
    picture_mm = min(_PICTURES_MM, step)
    for place, close_up in enumerate(sheet.close_ups):
        left, bottom = _MARGIN_MM + place * step, height - top - picture_mm
        axes = figure.add_axes((left / width, bottom / height, (step - 3) / width, picture_mm / height))
        aspect = close_up.spacing.depth_mm / close_up.spacing.width_mm
        axes.imshow(close_up.pixels, "gray", vmin=0, vmax=255, aspect=aspect)
        if close_up.tint is not None:
            axes.imshow(close_up.tint, aspect=aspect)
        for curve in close_up.curves:
            axes.plot(curve[:, 1], curve[:, 0], color="#f0e442", linewidth=0.7)
        axes.set_title(close_up.title, loc="left", fontsize=7.5, color=_GREY, pad=3)
        axes.set_anchor("NW")
        axes.set_axis_off()
    _write(figure, sheet.below, top + picture_mm + 2)
    return figure


def _write(figure: "Figure", lines: Sequence[Line], top_mm: float) -> float:
    """Write lines downwards from `top_mm`, and return where they end."""
    width, height = _PAGE_MM
    for line in lines:
        line_mm = 1.25 * line.points * _MM_PER_POINT
        characters = int((width - 2 * _MARGIN_MM) / (0.54 * line.points * _MM_PER_POINT))
        cells = [textwrap.fill(cell, characters) for cell in line.cells]
        for indent_mm, cell in zip((0, 42, 140), cells, strict=False):
            figure.text(
                (_MARGIN_MM + indent_mm) / width,
                1 - top_mm / height,
                cell,
                fontsize=line.points,
                color=line.colour,
                fontweight="bold" if line.bold else "normal",
                verticalalignment="top",
                parse_math=False,
            )
        top_mm += line_mm * (cells[0].count("\n") + 1) + line.gap_mm
    return top_mm
