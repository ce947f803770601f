"""Figures are set in DejaVu Sans, which comes with matplotlib.

Embedding the whole font takes longer than drawing a figure, so the usual characters come from a small copy.
"""

import io
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import FontEntry, findfont, fontManager, get_font_names

from sonocadx.engine.core.atomic import replace_file

_WHOLE, _SMALL = "DejaVu Sans", "DejaVu Sans, usual characters"
# A reader's name may be in a script that DejaVu lacks.
_OTHER_SCRIPTS = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK SC")
_LATIN_1 = [*range(0x20, 0x7F), *range(0xA0, 0x100)]
_SYMBOLS = "αβγΔκσχ–—‘’“”…−≤≥"  # noqa: RUF001


@cache
def font_families() -> list[str]:
    """List the fonts in the order in which a character is looked for."""
    families = [_WHOLE, *(name for name in _OTHER_SCRIPTS if name in get_font_names())]
    path = Path(mpl.get_cachedir(), f"sonocadx-usual-characters-{mpl.__version__}.ttf")
    try:
        if not path.exists():
            replace_file(path, _small_copy())
    except OSError:  # The figures are the same without it, only slower.
        return families
    fontManager.ttflist.append(FontEntry(fname=str(path), name=_SMALL, size="scalable"))
    return [_SMALL, *families]


def _small_copy() -> bytes:
    from fontTools import subset

    options, content = subset.Options(legacy_kern=True, hinting=False, notdef_outline=True), io.BytesIO()
    options.drop_tables += ["FFTM", "MATH", "GDEF", "GPOS", "GSUB"]
    with subset.load_font(findfont(_WHOLE), options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=[*_LATIN_1, *map(ord, _SYMBOLS)])
        subsetter.subset(font)
        font.save(content)
    return content.getvalue()
