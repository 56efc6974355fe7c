"""Find the comparators that evidently raise, lower or foretell an outcome.

Against a pool that holds such drugs, every other drug's estimate is off. They are told by how they
stand against the typical drug, so the audit assumes that most drugs do nothing to the outcome.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from reindicate.estimators.arrays import Z_95, Array
from reindicate.protocols.new_user.time_course import MIN_RETAINED_EFFECT, time_course
from reindicate.protocols.new_user.trial_result import LogRatio, TrialResult
from reindicate.protocols.trials.descriptions import Row

# Of two drugs that differ, either could be the inert one.
MIN_DRUGS = 3
# One inert drug in a hundred is this many standard errors out. Losing it costs little precision.
EVIDENT_Z = 2.58
N_ROUNDS = 6


@dataclass(frozen=True)
class Audit:
    left_out: dict[int, Row] = field(default_factory=dict)
    """Each flagged exposure's row of `comparator_audit`."""
    n_audited: int = 0


def audit_pool(results: list[TrialResult]) -> Audit:
    """`results` are one outcome's trials against the whole pool."""
    judged = [each for each in results if each.has_a_say and each.pool_shares is not None]
    if len(judged) < MIN_DRUGS:
        return Audit()
    exposures = [each.trial.exposure.exposure_id for each in judged]
    shares = np.array([each.pool_shares for each in judged])[:, exposures]
    log_ratios, errors = np.array([each.best() for each in judged]).T
    effects = _evident_effects(log_ratios, errors, shares)
    is_in_pool = shares.any(axis=0)
    left_out = {
        exposure: _audit_row(result, effect)
        for exposure, result, effect in zip(exposures, judged, effects * is_in_pool, strict=True)
        if effect
    }
    return Audit(left_out, int(is_in_pool.sum()))


def _evident_effects(log_ratios: Array, errors: Array, shares: Array) -> Array:
    """Each drug's log ratio against the typical drug, or zero if it does not clearly differ.

    A drug's pool never holds the drug itself, so each estimate is first freed of what the flagged
    drugs add to its own pool. `shares` is drugs by the drugs in their pools.
    """
    effects, precision = np.zeros(len(errors)), errors**-2.0
    centre_variance = np.pi / 2 / precision.sum()
    for round_number in range(N_ROUNDS):
        freed = log_ratios + np.log1p(shares @ np.expm1(effects))
        # The median cannot be drawn far by drugs that have yet to be flagged. The mean of the
        # unflagged drugs is then the more exact.
        if round_number < N_ROUNDS / 2 or effects.all():
            centre = np.median(freed)
        else:
            centre = np.average(freed, weights=precision * (effects == 0))
        z = (freed - centre) / np.sqrt(np.square(errors) + centre_variance)
        effects = (freed - centre) * (np.abs(z) > EVIDENT_Z)
    return effects


def _audit_row(result: TrialResult, effect: float) -> Row:
    reason = "raises" if effect > 0 else "lowers"
    return result.trial.exposure.key | {
        "outcome": result.key["outcome"],
        "propensity_model": result.key["propensity_model"],
        "reason": "foretells" if time_course(result, np.sign(effect)) == "fades" else reason,
    }


def pool_standings(results: list[TrialResult], audit: Audit) -> Iterator[str]:
    """Yield the `pool_audit` of each of one outcome's trials against the audited pool.

    A comparator that failed its diagnostics stays in the pool, and can still move every estimate.
    So a finding must also stand out from the other drugs that seem inert.
    """
    inert = [
        each
        for each in results
        if each.has_a_say and each.trial.exposure.exposure_id not in audit.left_out
    ]
    for result in results:
        if not audit.n_audited:
            yield "not_audited"
        elif 2 * len(audit.left_out) > audit.n_audited:
            yield "mostly_flagged"
        elif result.row.get("direction") and not _stands_out(result, inert):
            yield "like_other_drugs"
        else:
            yield "passed"


def _stands_out(result: TrialResult, inert: list[TrialResult]) -> bool:
    others = [each.best() for each in inert if each is not result]
    if not others:
        return True
    values, errors = np.array(others).T
    return _is_beyond(result.best(), np.average(values, weights=errors**-2.0))


def withdraw_common_mortality(results: list[TrialResult]) -> None:
    """Keep `mortality` only where a drug's deaths stand out from the typical drug's.

    A drug that kills stays in the pools of other outcomes, where all the rest seem to save lives.
    """
    judged = [each.deaths.value for each in results if each.deaths.is_known and each.has_a_say]
    for result in (each for each in results if "mortality" in each.row):
        if len(judged) >= MIN_DRUGS:
            is_kept = _is_beyond(result.deaths, np.median(judged))
        else:
            # A first pass counts no deaths. Without the other drugs', only a warning is given.
            is_kept = result.row["mortality"] == "higher" or not result.is_among_all_outcomes
        if not is_kept:
            del result.row["mortality"]


def _is_beyond(own: LogRatio, typical: float) -> bool:
    gap = (own.value - typical) * np.sign(own.value)
    return bool(gap > max(Z_95 * own.error, MIN_RETAINED_EFFECT * abs(own.value)))
