"""Differences and ratios between two arms, with intervals clustered by person."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from reindicate.estimators.arrays import Z_95, Array, Clusters, two_sided_p
from reindicate.estimators.means import ArmMean

# Beyond this the normal tail underflows.
MAX_Z = 38.0
# With a handful of lightly weighted events, an estimated variance can be far too small.
MAX_GAIN_OVER_EFFECTIVE_SIZE = 2.0


@dataclass(frozen=True)
class Estimate:
    """For a ratio, `standard_error` is that of its logarithm."""

    value: float
    standard_error: float
    ci_lower: float
    ci_upper: float
    p_value: float


NOT_ESTIMABLE = Estimate(math.nan, math.nan, math.nan, math.nan, math.nan)


def wald_difference(value: float, standard_error: float) -> Estimate:
    margin = Z_95 * standard_error
    p_value = two_sided_p(value / standard_error) if standard_error > 0 else math.nan
    return Estimate(value, standard_error, value - margin, value + margin, p_value)


def wald_ratio(log_value: float, standard_error: float) -> Estimate:
    log = wald_difference(log_value, standard_error)
    with np.errstate(over="ignore"):
        value, lower, upper = np.exp([log.value, log.ci_lower, log.ci_upper]).tolist()
    return Estimate(value, standard_error, lower, upper, log.p_value)


@dataclass(frozen=True)
class Risk:
    """A risk, and the size of the simple sample that would estimate it as precisely."""

    value: float
    size: float

    @classmethod
    def of(cls, mean: float, variance: float, effective_size: float) -> "Risk":
        value = min(max(mean, 0.0), 1.0)
        spread = value * (1 - value)
        if spread < 1e-9 or variance <= 0:
            return cls(float(round(value, 9)), effective_size)
        return cls(value, min(spread / variance, MAX_GAIN_OVER_EFFECTIVE_SIZE * effective_size))

    def interval(self, z: float = Z_95) -> tuple[float, float]:
        """Wilson's score interval, which stays valid at zero events."""
        shrink = z * z / self.size
        centre = (self.value + shrink / 2) / (1 + shrink)
        margin = math.sqrt(shrink * self.value * (1 - self.value) + shrink**2 / 4) / (1 + shrink)
        return max(centre - margin, 0.0), min(centre + margin, 1.0)


class Contrast:
    """Users against comparators in one outcome column."""

    def __init__(self, means: list[float], covariance: Array, effective_sizes: list[float]) -> None:
        # Plain numbers are several times quicker than arrays this small.
        (users_variance, self._covariance), (_, comparators_variance) = covariance.tolist()
        self.means, self._variances = means, (users_variance, comparators_variance)
        self.users, self.comparators = map(Risk.of, means, self._variances, effective_sizes)

    @classmethod
    def of(cls, means: tuple[ArmMean, ArmMean], clusters: Clusters, column: int = -1) -> "Contrast":
        by_person = np.stack([clusters.totals(mean.influence[:, column]) for mean in means])
        return cls(
            [float(mean.value[column]) for mean in means],
            by_person.dot(by_person.T),
            [mean.effective_size for mean in means],
        )

    def mean_difference(self) -> Estimate:
        """With a Wald interval, for outcomes of any kind."""
        return wald_difference(self.means[0] - self.means[1], self._standard_error(1, -1))

    def risk_difference(self) -> Estimate:
        """With the two arms' score intervals combined (MOVER), and the p-value that inverts them.

        A Wald interval would shrink just when an arm has few events by luck, and so would
        overstate benefits.
        """
        value = self.users.value - self.comparators.value
        below, above = self._margins(Z_95)

        def distance_left(z: float) -> float:
            return abs(value) - self._margins(z)[value < 0]

        z = MAX_Z if distance_left(MAX_Z) > 0 else optimize.brentq(distance_left, 0, MAX_Z)
        standard_error = (
            self._standard_error(1, -1) if self._both_vary else (below + above) / (2 * Z_95)
        )
        return Estimate(value, standard_error, value - below, value + above, two_sided_p(z))

    def difference_interval(self, z: float) -> tuple[float, float]:
        """The interval of `risk_difference`, at `z` standard errors."""
        value, (below, above) = self.users.value - self.comparators.value, self._margins(z)
        return value - below, value + above

    def log_ratio_to_test(self) -> tuple[float, float]:
        """The log risk ratio, and an error with which a normal test of it is not too bold.

        A Wald error shrinks when the smaller arm has many events by luck, so it is then taken a
        third of the way back to no effect, as a likelihood ratio test in effect does. An arm with
        no events is given half of one, and the error that agrees with `risk_difference`.
        """
        risks = np.array([self.users.value, self.comparators.value])
        if not risks.any():
            return math.nan, math.nan
        sizes = np.array([self.users.size, self.comparators.size])
        if not risks.all():
            value = float(np.log(risks + 0.5 / sizes) @ [1, -1])
            z = -special.ndtri(self.risk_difference().p_value / 2)
            is_same_way = value * (risks[0] - risks[1]) > 0 and 0 < z < math.inf
            return (value, abs(value) / z) if is_same_way else (math.nan, math.nan)
        ratio = self.risk_ratio()
        value, variances = math.log(ratio.value), 1 / (risks * sizes)
        skew = value * (variances[0] - variances[1]) / variances.sum()
        return value, ratio.standard_error * math.exp(max(skew, 0) / 6)

    def risk_ratio(self) -> Estimate:
        users, comparators = self.users.value, self.comparators.value
        if min(users, comparators) <= 0:
            return NOT_ESTIMABLE
        return wald_ratio(
            math.log(users / comparators), self._standard_error(1 / users, -1 / comparators)
        )

    @property
    def _both_vary(self) -> bool:
        return 0 < self.users.value < 1 and 0 < self.comparators.value < 1

    def _standard_error(self, users_slope: float, comparators_slope: float) -> float:
        own = users_slope**2 * self._variances[0] + comparators_slope**2 * self._variances[1]
        return math.sqrt(max(own + 2 * users_slope * comparators_slope * self._covariance, 0.0))

    def _margins(self, z: float) -> tuple[float, float]:
        spread = math.sqrt(math.prod(self._variances))
        correlation = self._covariance / spread if self._both_vary and spread > 0 else 0.0
        margins = []
        for users_bound, comparators_bound in zip(
            self.users.interval(z), reversed(self.comparators.interval(z)), strict=True
        ):
            first = abs(users_bound - self.users.value)
            second = abs(comparators_bound - self.comparators.value)
            margins.append(
                math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0.0))
            )
        return margins[0], margins[1]
