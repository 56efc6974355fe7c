"""Estimate every trial many times, each time on a new draw of its comparators."""

import numpy as np
import polars as pl

from reindicate.propensity import FittedModels
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.propensity.paper_balance import COMPARATORS_PER_USER
from reindicate.protocols.liu2021.inference import mark_findings, summarise_redraws
from reindicate.protocols.liu2021.redraws import redraw_row, redrawn
from reindicate.protocols.trials.balance import Balance
from reindicate.protocols.trials.descriptions import (
    Row,
    describe_drugs,
    pool_rows,
    preference_rows,
    roc_rows,
)
from reindicate.protocols.trials.rows import (
    NUMERICAL_ERRORS,
    Tables,
    as_tables,
    estimate_defaults,
    failure,
    gather,
    trial_key,
)
from reindicate.protocols.trials.weighting import (
    Contexts,
    Population,
    TrialContext,
    trial_contexts,
    trial_population,
    weighted_population,
)
from reindicate.runners import Progress, Runner
from reindicate.study import Study
from reindicate.warehouse.stored import TRIAL_KEY

NamedRows = list[tuple[str, Row]]

# Looser than a single fit's. It moves a redraw's estimate by under a tenth of the redraws' spread.
REDRAW_TOLERANCE = 0.25


def estimate(
    cohorts: Cohorts, fitted: FittedModels, study: Study, progress: Progress, runner: Runner
) -> Tables:
    if not cohorts.trials:
        return gather([])
    contexts = trial_contexts(cohorts, fitted, study, REDRAW_TOLERANCE)
    tasks = [
        (model, trial.trial_id, redraw)
        for model in contexts
        for trial in cohorts.trials
        for redraw in range(1, study.design.redraws + 1)
    ]
    rows: NamedRows = []
    for done, part in enumerate(runner(_run_redraw, contexts, tasks), start=1):
        rows += part
        progress(done / len(tasks))
    tables = gather([as_tables([*rows, *describe_drugs(contexts, cohorts.trials)])])

    # So far this holds only the failures. One failed redraw fails its trial, and no other.
    failed = tables["effect_estimates"].unique(TRIAL_KEY, keep="first", maintain_order=True)
    trials = _trial_rows(contexts).join(failed, on=TRIAL_KEY, how="anti", maintain_order="left")
    estimates = pl.concat(
        [failed, summarise_redraws(trials, tables["redraw_estimates"])], how="diagonal_relaxed"
    )
    return tables | {"effect_estimates": mark_findings(estimates, study.analysis.fdr)}


def _trial_rows(contexts: Contexts) -> pl.DataFrame:
    cohorts = next(iter(contexts.values())).cohorts
    can_be_redrawn = [_has_spare_comparators(cohorts, trial) for trial in cohorts.trials]
    return pl.DataFrame(
        trial_key(context, trial, outcome)
        | estimate_defaults(context, trial)
        | {"can_be_redrawn": can_be_redrawn[trial.trial_id]}
        for context in contexts.values()
        for trial in cohorts.trials
        for outcome in range(len(cohorts.outcomes))
    )


def _has_spare_comparators(cohorts: Cohorts, trial: Trial) -> bool:
    is_user = cohorts.member_is_user[trial.members]
    people = cohorts.person[cohorts.member_rows[trial.members][~is_user]]
    return bool(np.count_nonzero(np.bincount(people)) > COMPARATORS_PER_USER * is_user.sum())


def _run_redraw(contexts: Contexts, task: tuple[str, int, int]) -> NamedRows:
    model, trial_id, redraw = task
    context = contexts[model]
    trial = context.cohorts.trials[trial_id]
    keys = [trial_key(context, trial, outcome) for outcome in range(len(context.cohorts.outcomes))]
    rows: NamedRows = []
    try:
        context, trial = redrawn(context, trial, redraw)
        shared = weighted_population(trial_population(context, trial))
        for outcome, key in enumerate(keys):
            population = shared.where(
                context.cohorts.event_day[shared.rows, outcome] != NOT_AT_RISK
            )
            estimate = key | {"redraw": redraw} | redraw_row(population, outcome)
            rows.append(("redraw_estimates", estimate))
            if redraw == 1 and population.has_both_arms:
                rows += [(name, key | row) for name, row in _describe(population, outcome)]
    except NUMERICAL_ERRORS as error:
        failed = estimate_defaults(context, trial) | failure(error)
        return [("effect_estimates", key | failed) for key in keys]
    has_new_attention = context.model.attention_share is not contexts[model].model.attention_share
    if redraw == 1 and has_new_attention and _is_first_of_its_drug(context, trial):
        described = describe_drugs({model: context}, [trial])
        rows += [(name, row) for name, row in described if name == "attention"]
    return rows


def _is_first_of_its_drug(context: TrialContext, trial: Trial) -> bool:
    return trial.comparator == context.study.comparator.strategies[0]


def _describe(population: Population, outcome: int) -> NamedRows:
    """The paper's figures of balance and propensity show a single redraw."""
    roc, areas = roc_rows(population)
    eligible = {"n_eligible_comparators": population.trial.n_eligible_comparators}
    tables = {
        "trial_diagnostics": [areas | eligible],
        "covariate_balance": Balance(population, outcome).rows(),
        "propensity_distribution": preference_rows(population),
        "roc_curves": roc,
        "comparator_pools": pool_rows(population),
    }
    return [(name, row) for name, table in tables.items() for row in table]
