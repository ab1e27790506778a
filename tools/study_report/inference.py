"""Intervals and paired tests, which allow for both the seeds and the choice of test items.

A model's scores are an array with a row for each seed, whose columns are as in `scores`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from study_report.scores import Array

LEVEL = 0.05
FEWEST_UNITS = 10  # A bootstrap of fewer says nothing.


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    freedom: float

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return float(special.stdtrit(self.freedom, 1 - LEVEL / 2)) * self.error

    @property
    def p_value(self) -> float:
        """For the true value being zero."""
        if not np.isfinite(self.value + self.error) or self.value == 0:
            return 1.0
        if self.error == 0:
            return 0.0
        return 2 * float(special.stdtr(self.freedom, -abs(self.value) / self.error))


def combine(by_sample: Array, models: list[Array], units: int) -> Estimate:
    """Adds the variances from items and from seeds, with Satterthwaite's degrees of freedom."""
    resampled = by_sample[1:][np.isfinite(by_sample[1:])]
    if len(resampled) < 2 or units < FEWEST_UNITS:
        return Estimate(float(by_sample[0]), np.nan, 1)
    parts = [(resampled.var(ddof=1) * units / (units - 1), min(units, len(resampled)) - 1)]
    parts += [(m[:, 0].var(ddof=1) / len(m), len(m) - 1) for m in models if len(m) > 1]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / count for part, count in parts) if variance > 0 else 1
    return Estimate(float(by_sample[0]), float(np.sqrt(variance)), float(freedom))


def jackknifed(model: Array) -> Array:
    """For a score that sets each seed against the others, so that its rows depend on each other.

    These are the jackknife's pseudo-values of a mean over pairs. They have the same mean, and the
    spread that independent rows would have.
    """
    seeds, mean = len(model), model.mean(0)
    return np.asarray(mean + (model - mean) * 2 * (seeds - 1) / max(1, seeds - 2))


def estimate(model: Array, units: int) -> Estimate:
    return combine(model.mean(0), [model], units)


def difference(a: Array, b: Array, units: int) -> Estimate:
    return combine(a.mean(0) - b.mean(0), [a, b], units)


def holm(p_values: list[float]) -> list[float]:
    """Adjusts p-values so that a whole family of tests errs no more often than one would."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(np.argsort(p_values)):
        adjusted[i] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[i]))
    return adjusted
