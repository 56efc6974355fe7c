"""The dead cannot have an outcome, so a drug that kills or saves lives moves its risk."""

import math

from reindicate.estimators.contrasts import Estimate
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.risks import Risks

# Every trial is tested, so a difference in deaths must be this clear to count by itself.
CLEAR, SUGGESTIVE = 0.001, 0.05
# Deaths move the risk of an outcome, but not its hazard among the living.
MIN_SHARE_IN_HAZARD = 0.75


def mortality_columns(outcome: Risks, hazards: Estimate, death: Estimate, either: Estimate) -> Row:
    """`death` and `either` are the risk differences in death, and in outcome or death."""
    difference = outcome.difference
    way = math.copysign(1, difference.value)
    is_clear = death.p_value < CLEAR
    has_no_net_effect = not (either.p_value < SUGGESTIVE and way * either.value > 0)
    is_suggestive = abs(difference.value) > difference.standard_error and death.p_value < SUGGESTIVE
    is_reversed = difference.p_value < SUGGESTIVE and way * either.value <= 0
    competes = (
        way * death.value < 0
        and has_no_net_effect
        and (is_clear or ((is_suggestive or is_reversed) and not _hazards_agree(outcome, hazards)))
    )
    row: Row = {}
    if is_clear or (competes and is_suggestive):
        row["mortality"] = "higher" if death.value > 0 else "lower"
    if competes:
        more, fewer = ("more", "fewer") if way > 0 else ("fewer", "more")
        row["status"] = "competing_death"
        row["status_detail"] = f"users had {more} outcomes, but {fewer} deaths"
    return row


def _hazards_agree(outcome: Risks, hazards: Estimate) -> bool:
    risk_ratio = outcome.contrast.risk_ratio().value
    if not hazards.p_value < SUGGESTIVE or not risk_ratio > 0:
        return False
    return math.log(hazards.value) / math.log(risk_ratio) >= MIN_SHARE_IN_HAZARD
