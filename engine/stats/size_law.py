"""A measure of scatter y falls with the size n of a study so that its precision, 1 / y², is a line in n.

That is the square-root law with an offset, y = a / √(n − n₀). A free power of n would carry the quirks of the
smallest studies out to large ones, where they have died away.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.repeatability import Estimate


class SizeLaw(NamedTuple):
    """Each error is half the width of a 95 % interval."""

    centre: float
    """At this size the errors of the level and the slope are independent."""
    level: float
    slope: float
    level_error: float
    slope_error: float
    shared_error: float
    """This error of the logarithm is the luck of the largest study, which no scatter among them shows."""

    @property
    def falls(self) -> bool:
        return self.slope > self.slope_error

    @property
    def coefficient(self) -> float:
        return float(self.slope**-0.5)

    @property
    def offset(self) -> float:
        return self.centre - self.level / self.slope

    def at(self, n: Floats) -> Floats:
        return np.asarray(self.coefficient / np.sqrt(n - self.offset))

    def size_for(self, target: float) -> Estimate:
        """Give the n at which a law that falls meets the target, with Fieller's 95 % interval."""
        rise, firm = target**-2 - self.level, self.slope**2 - self.slope_error**2
        # The shared error is a factor. As a sum, a large one would put the lower end below the offset.
        shared = np.expm1([-self.shared_error, self.shared_error]) / target**2
        down, up = np.sqrt((rise * self.slope_error) ** 2 + firm * (self.level_error**2 + shared**2))
        steps = rise / self.slope, (rise * self.slope - down) / firm, (rise * self.slope + up) / firm
        return Estimate(*(float(self.centre + step) for step in steps))


def fit_size_law(sizes: Floats, values: Floats) -> SizeLaw | None:
    """Fit studies drawn out of the largest one. Give None without a positive value at three sizes.

    By least squares on logarithms. The variance of a study's log y goes as 1 / n, so n is its weight.
    """
    from scipy.optimize import least_squares  # It would slow the start of every analysis.

    known = values > 0
    n, logs = sizes[known], -2 * np.log(values[known])
    if len(np.unique(n)) < 3:
        return None
    # The line is held by the logarithms of its two ends, which keeps it positive between them.
    along = (n - n.min()) / np.ptp(n)
    shares = np.column_stack([1 - along, along])
    start = [logs[n == end].mean() for end in (n.min(), n.max())]
    found = least_squares(
        lambda ends: np.sqrt(n) * (np.log(shares @ np.exp(ends)) - logs), start, method="lm"
    )
    least, most = np.exp(found.x)
    weights = n / (shares @ [least, most]) ** 2
    centre, slope = np.average(n, weights=weights), (most - least) / np.ptp(n)
    error = stdtrit(len(n) - 2, 0.975) * np.sqrt(2 * found.cost / (len(n) - 2))
    # A subset differs less from the rest, the more of the largest study it takes.
    shared = n.max() * np.mean(1 - n / n.max())
    errors = error / np.sqrt([weights.sum(), np.sum(weights * (n - centre) ** 2), shared])
    return SizeLaw(*map(float, (centre, least + slope * (centre - n.min()), slope, *errors)))
