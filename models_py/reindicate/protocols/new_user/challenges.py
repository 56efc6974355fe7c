"""Try every candidate again, in the ways most likely to show that it is an artefact."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reindicate.protocols.new_user.emulation import Emulation, outcome_balance
from reindicate.protocols.new_user.negative_controls import estimate_controls
from reindicate.protocols.trials.descriptions import Row
from reindicate.protocols.trials.ranking import IS_OK, IS_PRIMARY_BENEFIT, mark_findings
from reindicate.protocols.trials.rows import NUMERICAL_ERRORS, failure
from reindicate.protocols.trials.weighting import Contexts, trial_population, weighted_population
from reindicate.runners import Runner
from reindicate.study import Study
from reindicate.warehouse.stored import TRIAL_KEY, result_frame

# A challenge holds if it keeps at least this share of the benefit, as a relative risk reduction.
MIN_RETAINED_BENEFIT = 0.5
# A comparator is harmful when it is this many standard errors worse than the median drug.
HARMFUL_Z = 2.0
# A candidate that keeps this much of its benefit without them was not made by them.
MIN_BENEFIT_WITHOUT_HARMFUL = 0.75

BENEFIT = -pl.col("risk_difference") / pl.col("risk_comparators")


@dataclass(frozen=True)
class Retrial:
    key: Row
    """The candidate's row that the result is filed under."""
    analysis: str
    trial_id: int
    left_out: list[int] = field(default_factory=list)
    """Comparator exposures."""


def challenge_candidates(
    contexts: Contexts,
    study: Study,
    estimates: pl.DataFrame,
    secondary: pl.DataFrame,
    runner: Runner,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The estimates with their challenges marked, and the secondary estimates with them added."""
    planned = _retrials(contexts, estimates)
    retrials = result_frame("effect_estimates", runner(_retry, contexts, planned)).with_columns(
        analysis=pl.Series([retrial.analysis for retrial in planned], dtype=pl.String)
    )
    secondary = pl.concat([secondary, retrials.select(secondary.columns)])
    cleared = retrials.filter(IS_OK, analysis="without_harmful_comparators")
    estimates = _discount_harmful_pools(estimates, cleared, study.analysis.fdr)
    return mark_challenges(estimates, secondary), secondary


def _retrials(contexts: Contexts, estimates: pl.DataFrame) -> list[Retrial]:
    retrials = []
    for key in estimates.filter(IS_PRIMARY_BENEFIT).select(*TRIAL_KEY).iter_rows(named=True):
        cohorts = contexts[key["propensity_model"]].cohorts
        trials = {
            trial.comparator: trial
            for trial in cohorts.trials
            if (trial.exposure.level, trial.exposure.drug_id) == (key["level"], key["drug_id"])
        }
        if "same_class" in trials:
            retrials.append(Retrial(key, "same_class", trials["same_class"].trial_id))
        if key["comparator"] == "pooled":
            pool = {
                cohorts.exposures[each].drug_id: each
                for each in trials["pooled"].comparator_exposures
            }
            if harmful := [pool[drug] for drug in _harmful(estimates, key["outcome"], list(pool))]:
                analysis = "without_harmful_comparators"
                retrials.append(Retrial(key, analysis, trials["pooled"].trial_id, harmful))
    return retrials


def _harmful(estimates: pl.DataFrame, outcome: str, pool: list[str]) -> list[str]:
    """Judged against the median drug, not the pool, where helpful drugs make the rest look bad."""
    drugs = estimates.filter(
        "is_primary",
        pl.col("drug_id").is_in(pool),
        pl.col("risk_comparators") > 0,
        outcome=outcome,
        level="ingredient",
    )
    shortfall = (BENEFIT.quantile(0.5, "lower") - BENEFIT) * pl.col("risk_comparators")
    return drugs.filter(shortfall > HARMFUL_Z * pl.col("standard_error"))["drug_id"].to_list()


def _retry(contexts: Contexts, retrial: Retrial) -> Row:
    context = contexts[retrial.key["propensity_model"]]
    cohorts = context.cohorts
    try:
        whole = trial_population(context, cohorts.trials[retrial.trial_id])
        shared = weighted_population(
            whole.where(~np.isin(cohorts.exposure[whole.rows], retrial.left_out))
        )
        emulation = Emulation(
            outcome_balance(shared, cohorts.outcomes.index(retrial.key["outcome"]))
        )
        row = retrial.key | emulation.summary() | {"is_calibrated": False}
        if retrial.left_out and emulation.population.has_both_arms:
            row |= emulation.calibration(estimate_controls(shared))
    except NUMERICAL_ERRORS as error:
        return retrial.key | failure(error)
    return row


def _discount_harmful_pools(
    estimates: pl.DataFrame, cleared: pl.DataFrame, fdr: float
) -> pl.DataFrame:
    """An inert drug truly beats harmful comparators, and is still no candidate for repurposing."""
    if cleared.is_empty():
        return estimates
    deciding = ["risk_difference", "risk_comparators", "p_value"]
    deciding += ["is_calibrated", "calibrated_risk_ratio", "calibrated_p_value"]
    screened_again = mark_findings(
        estimates.with_columns(
            benefit=BENEFIT, status=pl.when(IS_PRIMARY_BENEFIT).then("status")
        ).update(cleared.select(*TRIAL_KEY, *deciding), on=TRIAL_KEY),
        fdr,
    )
    flattered = screened_again.filter(
        IS_OK, ~IS_PRIMARY_BENEFIT, MIN_BENEFIT_WITHOUT_HARMFUL * pl.col("benefit") > BENEFIT
    ).select(
        *TRIAL_KEY,
        status=pl.lit("harmful_comparators"),
        status_detail=pl.lit("the benefit fades without the comparators that look harmful"),
    )
    return mark_findings(estimates.update(flattered, on=TRIAL_KEY), fdr)


def mark_challenges(estimates: pl.DataFrame, secondary: pl.DataFrame) -> pl.DataFrame:
    for column, analysis in (("class_challenge", "same_class"), ("lag_challenge", "lagged")):
        challenges = secondary.filter(IS_OK, analysis=analysis).select(*TRIAL_KEY, kept=BENEFIT)
        result = (
            pl.when(pl.col("kept").is_null())
            .then(pl.lit("not_challenged"))
            .when(pl.col("kept") >= MIN_RETAINED_BENEFIT * BENEFIT)
            .then(pl.lit("held"))
            .otherwise(pl.lit("failed"))
        )
        estimates = (
            estimates.join(challenges, on=TRIAL_KEY, how="left", maintain_order="left")
            .with_columns(pl.when(IS_PRIMARY_BENEFIT).then(result).alias(column))
            .drop("kept")
        )
    results = pl.concat_list("class_challenge", "lag_challenge").list
    overall = (
        pl.when(results.contains("failed"))
        .then(pl.lit("failed"))
        .when(results.contains("not_challenged"))
        .then(pl.lit("not_challenged"))
        .otherwise(pl.lit("held"))
    )
    return estimates.with_columns(challenge=pl.when(IS_PRIMARY_BENEFIT).then(overall))
