"""A figure that is played back looks as it does when matplotlib draws it directly."""

import io

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.ndimage import uniform_filter

from sonocadx.engine.render.chart_matplotlib import DPI, figure_bytes
from sonocadx.engine.render.png import png_bytes
from sonocadx.engine.render.recording import recorded


def a_figure():
    figure = Figure((3, 2))
    axes = figure.add_axes((0.2, 0.25, 0.7, 0.6), xlim=(0, 4), ylim=(0, 3), xlabel="Across", ylabel="Up σ")
    axes.plot([-1, 2, 5], [0, 2, 9], "o--", label="Runs off the panel")
    axes.bar([1, 3], [1, 2], hatch="////", color="orange")
    axes.fill_between([0, 4], 0.2, 0.5, alpha=0.3)
    axes.legend(loc="upper left")
    return figure


def blurred(png):
    """Text may fall a fraction of a pixel apart."""
    return uniform_filter(np.asarray(Image.open(io.BytesIO(png)).convert("L"), float), 15)


def test_the_playback_has_the_same_lines_hatching_text_and_clipping():
    direct = io.BytesIO()
    with mpl.rc_context({"text.hinting": "no_hinting"}):
        a_figure().savefig(direct, format="png", dpi=DPI)
    played = figure_bytes(recorded(a_figure()), "png")
    assert np.abs(blurred(played) - blurred(direct.getvalue())).max() < 40


@pytest.mark.parametrize("format_", ["png", "pdf", "svg"])
def test_a_format_does_not_depend_on_those_before_it(format_):
    figure = recorded(a_figure())
    alone = figure_bytes(figure, format_)
    for other in ("svg", "png", "pdf"):
        figure_bytes(figure, other)
    assert figure_bytes(figure, format_) == alone


def test_pillow_reads_the_pixels_and_the_resolution():
    pixels = np.random.default_rng(0).integers(256, size=(5, 7, 4), dtype=np.uint8)
    picture = Image.open(io.BytesIO(png_bytes(pixels, 300)))
    assert np.array_equal(picture, pixels)
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
