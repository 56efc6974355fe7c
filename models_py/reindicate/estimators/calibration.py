"""Empirical calibration: the bias that negative controls reveal, on the log ratio scale."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special

from reindicate.estimators.arrays import Array
from reindicate.estimators.contrasts import Estimate

# The null's spread is integrated over this grid, under a prior that is flat in its square root
# and fades beyond 1. A prior flat in the spread itself covers 99% when there is no bias.
SPREADS = np.square(np.linspace(0.005, 2, 200))
# A serious outcome can feel a hidden trait more than minor complaints do: by this much, squared.
OUTCOME_SENSITIVITY = 2.0


@dataclass(frozen=True)
class EmpiricalNull:
    """A normal distribution of bias. `mean` and `sd` maximise the likelihood."""

    _log_ratios: Array
    _errors: Array
    _posterior: Array
    _centres: Array
    _variances: Array

    @classmethod
    def fit(cls, log_ratios: Array, standard_errors: Array) -> "EmpiricalNull":
        deviance, centres, total = _profile(log_ratios, standard_errors, SPREADS)
        deviance += np.square(SPREADS)
        posterior = np.exp((deviance.min() - deviance) / 2) / np.sqrt(total)
        posterior /= posterior.sum()
        return cls(log_ratios, standard_errors, posterior, centres, np.square(SPREADS) + 1 / total)

    @cached_property
    def sd(self) -> float:
        best = int(np.argmin(_profile(self._log_ratios, self._errors, SPREADS)[0]))
        solution = optimize.minimize_scalar(
            lambda spread: _profile(self._log_ratios, self._errors, np.array([spread]))[0][0],
            bounds=(SPREADS[best - 1] if best else 0, SPREADS[min(best + 1, len(SPREADS) - 1)]),
        )
        return float(solution.x)

    @cached_property
    def mean(self) -> float:
        return float(_profile(self._log_ratios, self._errors, np.array([self.sd]))[1][0])

    @property
    def expected_absolute_systematic_error(self) -> float:
        z = self.mean / max(self.sd, 1e-12)
        return self.sd * math.sqrt(2 / math.pi) * math.exp(-z * z / 2) + self.mean * math.erf(
            z / math.sqrt(2)
        )

    def squared_bias(self, quantile: float) -> float:
        """The mean square of an outcome's bias, if it may point either way.

        The centre and the spread of the controls' bias are each taken at this quantile.
        """
        at = np.searchsorted(self._posterior.cumsum(), quantile)
        spread = SPREADS[at]
        centre_error = math.sqrt(self._variances[at] - spread**2)
        centre = max(abs(self._centres[at]) + special.ndtri(quantile) * centre_error, 0)
        return float(OUTCOME_SENSITIVITY * centre**2 + spread**2)

    def calibrate(self, log_ratio: float, standard_error: float, plug_in: bool = False) -> Estimate:
        """The ratio with the bias taken out.

        By default the interval carries the uncertainty of the null itself. `plug_in` treats the
        null as known, as OHDSI's `fitNull` does, which covers too little with few controls.
        """
        posterior, centres, variances = (
            (np.ones(1), np.array([self.mean]), np.array([self.sd**2]))
            if plug_in
            else (self._posterior, self._centres, self._variances)
        )
        corrected = log_ratio - centres
        spreads = np.sqrt(variances + standard_error**2)
        reach = float(np.abs(corrected).max() + 10 * spreads.max())

        def quantile(share: float) -> float:
            return optimize.brentq(
                lambda value: posterior @ special.ndtr((value - corrected) / spreads) - share,
                -reach,
                reach,
            )

        tail = min(posterior @ special.ndtr(side * corrected / spreads) for side in (-1, 1))
        value, lower, upper = (math.exp(quantile(share)) for share in (0.5, 0.025, 0.975))
        spread = math.sqrt(posterior @ np.square(spreads))
        return Estimate(value, spread, lower, upper, min(float(2 * tail), 1.0))


def _profile(log_ratios: Array, errors: Array, spreads: Array) -> tuple[Array, Array, Array]:
    """For each spread: the deviance, the likeliest centre, and that centre's precision."""
    precision = 1 / (np.square(errors)[:, None] + np.square(spreads))
    total, squares = precision.sum(axis=0), np.square(log_ratios) @ precision
    centres = log_ratios @ precision / total
    return squares - total * np.square(centres) - np.log(precision).sum(axis=0), centres, total
