"""Probabilities as a reader sees them."""


def chance(probability: float) -> str:
    """Never 0 % or 100 %, which no model can know."""
    if not 0.001 <= probability <= 0.99:
        return "< 0.1 %" if probability < 0.5 else "> 99 %"
    return f"{100 * probability:.{int(probability < 0.0995)}f} %"


def stated(share: float) -> str:
    """A share that the user may have typed, with the digits that they gave it."""
    return f"{100 * share:.3g} %"
