"""These functions word a probability as a reader sees it."""

from sonocadx.engine.render.table import Number


def chance(probability: float) -> Number:
    """Show a probability in per cent, but never as 0 % or 100 %, which no model can know."""
    if not 0.001 <= probability <= 0.99:
        return Number("< 0.1 %" if probability < 0.5 else "> 99 %", float(probability))
    digits = 1 if probability < 0.0995 else 0
    return Number(f"{100 * probability:.{digits}f} %", float(probability))


def stated(share: float) -> Number:
    """Show a share that the user may have typed, with the digits that they gave it."""
    return Number(f"{100 * share:.3g} %", float(share))
