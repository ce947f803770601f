"""How a measure of scatter falls with the size of a study: y = a n^−b, fitted on logarithms."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sonocadx.engine.arrays import Floats
from sonocadx.engine.stats.repeatability import Estimate


class PowerLaw(NamedTuple):
    coefficient: float
    exponent: float
    """Positive where the measure falls."""
    centre: float
    """The weighted mean of log n."""
    level_error: float
    exponent_error: float
    """With `level_error`, half the width of a 95 % interval: of the exponent, and of log y at the centre."""

    @property
    def falls(self) -> bool:
        return self.exponent > self.exponent_error

    def at(self, n: Floats | float) -> Floats:
        return np.asarray(self.coefficient * np.power(n, -self.exponent))

    def size_for(self, target: float) -> Estimate:
        """The n at which a falling law meets the target, with Fieller's 95 % interval."""
        drop = np.log(self.at(np.exp(self.centre)) / target)
        firm = self.exponent**2 - self.exponent_error**2
        reach = np.sqrt((drop * self.exponent_error) ** 2 + firm * self.level_error**2)
        steps = np.array([drop / self.exponent, *(drop * self.exponent + np.array([-reach, reach])) / firm])
        return Estimate(*np.exp(np.minimum(self.centre + steps, 100)).tolist())


def fit_power_law(sizes: Floats, values: Floats) -> PowerLaw | None:
    """From studies drawn out of the largest one. None without a positive value at three sizes.

    The variance of a study's log y goes as 1 / n, so n is its weight. All the studies share the luck of the
    largest, which no scatter among them shows; that is added to the error of the level.
    """
    known = values > 0
    n, x, y = sizes[known], np.log(sizes[known]), np.log(values[known])
    if len(np.unique(n)) < 3:
        return None
    centre, level = np.average(x, weights=n), np.average(y, weights=n)
    spread = np.sum(n * (x - centre) ** 2)
    exponent = -np.sum(n * (x - centre) * (y - level)) / spread
    variance = np.sum(n * (y - level + exponent * (x - centre)) ** 2) / (len(n) - 2)
    variances = variance * np.array([1 / n.sum() + 1 / n.max(), 1 / spread])
    errors = stdtrit(len(n) - 2, 0.975) * np.sqrt(variances)
    return PowerLaw(*map(float, (np.exp(level + exponent * centre), exponent, centre, *errors)))
