"""What the screen as a whole needs to know of each trial and outcome. It holds aggregates only."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from reindicate.estimators.arrays import Array
from reindicate.estimators.contrasts import Contrast
from reindicate.propensity.cohorts import Trial
from reindicate.protocols.new_user.negative_controls import Controls
from reindicate.protocols.trials.descriptions import Row

# The name of the risk ratio at the horizon, among the hazard ratios of the periods.
OVERALL = "overall"


class LogRatio(NamedTuple):
    value: float = math.nan
    error: float = math.nan

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.value) and self.error > 0


@dataclass
class TrialResult:
    trial: Trial
    outcome: int
    key: Row
    row: Row
    """Its columns of `effect_estimates`, which the later steps of the screen add to."""
    passed_diagnostics: bool = False
    """Those that are blind to the effect. Competing death is not among them."""
    contrast: Contrast | None = None
    measured: dict[str, LogRatio] = field(default_factory=dict)
    calibrated: dict[str, LogRatio] = field(default_factory=dict)
    deaths: LogRatio = field(default_factory=LogRatio)
    """Of the risks of death, if the source records them."""
    controls: Controls | None = None
    pool_shares: Array | None = None
    """Each exposure's share of the comparators' weight."""
    period_rows: dict[str, Row] = field(default_factory=dict)
    secondary_rows: dict[str, Row] = field(default_factory=dict)
    is_among_all_outcomes: bool = False

    @property
    def is_tested_by_ratio(self) -> bool:
        """Far in the tail, the test of a risk difference makes too much of a few events."""
        return OVERALL in self.calibrated or (self.is_among_all_outcomes and self.best().is_known)

    def best(self, period: str = OVERALL) -> LogRatio:
        """The calibrated log ratio, or else the measured one."""
        return self.calibrated.get(period) or self.measured.get(period) or LogRatio()

    @property
    def has_a_say(self) -> bool:
        """Whether other trials may be judged by this one."""
        is_ingredient = self.trial.exposure.level == "ingredient"
        return self.passed_diagnostics and is_ingredient and self.best().is_known
