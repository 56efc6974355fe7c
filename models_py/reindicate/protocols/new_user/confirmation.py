"""Test a screen's candidates in the people that were held out from it.

Nothing is chosen here, neither drugs nor comparators, so the estimates have no winner's curse.
"""

import math

import polars as pl
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from reindicate.estimators.arrays import Z_95
from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import Cohorts
from reindicate.protocols.new_user.calibration import MIN_REFERENCE_DRUGS, calibrate
from reindicate.protocols.new_user.findings import adjusted_difference
from reindicate.protocols.new_user.trial_result import TrialResult
from reindicate.protocols.new_user.trial_runs import TrialTask, run_trial
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.weighting import trial_contexts
from reindicate.runners import Progress, Runner
from reindicate.study import Study
from reindicate.warehouse.stored import frame_schema, result_frame

SIGNIFICANCE = 0.05
TRIAL_POWER = 0.8
# A candidate that nobody held out started has no trial.
NOT_TRIED = {"status": "too_few_people", "one_sided_p_value": 1.0}


def estimate_candidates(
    cohorts: Cohorts,
    fitted: FittedModels,
    study: Study,
    candidates: pl.DataFrame,
    pools: dict[str, set[str]],
    progress: Progress,
    runner: Runner,
) -> list[Row]:
    """`pools` has each outcome's comparator drugs, by id."""
    drugs = set(candidates.select("level", "drug_id").rows())
    tasks = _tasks(cohorts, study, drugs, pools)
    results: list[TrialResult] = []
    for done, run in enumerate(runner(run_trial, trial_contexts(cohorts, fitted, study), tasks), 1):
        results += run.results
        progress(done / len(tasks))
    for outcome in pools:
        calibrate([each for each in results if each.key["outcome"] == outcome])

    by_key = {_key(result.key): result for result in results}
    return [
        candidate | (_estimate(result) if (result := by_key.get(_key(candidate))) else NOT_TRIED)
        for candidate in candidates.iter_rows(named=True)
    ]


def with_holm(rows: list[Row]) -> pl.DataFrame:
    """The table `confirmations`. All its rows are one family of tests."""
    holm = multipletests([row["one_sided_p_value"] for row in rows], method="holm")[1].tolist()
    return result_frame(
        "confirmations",
        (
            row | {"holm_p_value": p, "is_confirmed": p < SIGNIFICANCE}
            for row, p in zip(rows, holm, strict=True)
        ),
    )


def _key(row: Row) -> tuple[str, str, str]:
    return row["level"], row["drug_id"], row["outcome"]


def _tasks(
    cohorts: Cohorts, study: Study, drugs: set[tuple[str, str]], pools: dict[str, set[str]]
) -> list[TrialTask]:
    """Other drugs are estimated only to calibrate the candidates, and are never published."""
    left_out = {
        cohorts.outcomes.index(outcome): tuple(
            each.exposure_id for each in cohorts.exposures if each.drug_id not in pool
        )
        for outcome, pool in pools.items()
    }
    own, others = [], []
    for trial in cohorts.trials:
        if trial.comparator == study.comparator.strategies[0]:
            is_other = (trial.exposure.level, trial.exposure.drug_id) not in drugs
            task = TrialTask(
                study.analysis.propensity[0], trial.trial_id, left_out, is_first_look=is_other
            )
            if not is_other:
                own.append(task)
            elif trial.exposure.level == "ingredient":
                others.append(task)
    can_calibrate = cohorts.negative_controls and len(own + others) >= MIN_REFERENCE_DRUGS
    return own + others if can_calibrate else own


def _estimate(result: TrialResult) -> Row:
    row = {name: result.row[name] for name in frame_schema("confirmations") if name in result.row}
    if row["status"] != "ok":
        return row | {"one_sided_p_value": 1.0}
    row |= adjusted_difference(result, Z_95)
    # A benefit must hold with calibration and without it, as a candidate's did.
    half = result.row["p_value"] / 2
    p_values = [half if row["risk_difference"] < 0 else 1 - half]
    if (log_ratio := result.best()).is_known:
        p_values.append(float(norm.cdf(log_ratio.value / log_ratio.error)))
    size = trial_size(row["risk_comparators"], row["adjusted_risk_difference"])
    return row | {"one_sided_p_value": max(p_values), "trial_size": size}


def trial_size(risk: float, difference: float) -> float:
    """People in both arms of a randomised trial that would find this fall in risk."""
    if not -risk <= difference < 0:
        return math.nan
    per_arm = samplesize_proportions_2indep_onetail(
        difference, risk, TRIAL_POWER, alpha=SIGNIFICANCE
    )
    return 2.0 * math.ceil(per_arm)
