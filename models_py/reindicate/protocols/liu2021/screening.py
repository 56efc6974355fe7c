"""A screen under either protocol. `liu2021` redraws the comparators of every trial."""

import numpy as np
import polars as pl

from reindicate.propensity.paper_balance import COMPARATORS_PER_USER
from reindicate.protocols.liu2021.inference import mark_candidates, summarise_redraws
from reindicate.protocols.liu2021.redraws import redraw_row, redrawn
from reindicate.protocols.new_user.balance import Balance
from reindicate.protocols.new_user.challenges import mark_challenges
from reindicate.protocols.new_user.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.protocols.new_user.descriptions import Row, pool_rows, preference_rows, roc_rows
from reindicate.protocols.new_user.emulation import weighted_population
from reindicate.protocols.new_user.rows import (
    NUMERICAL_ERRORS,
    Settings,
    Tables,
    as_tables,
    estimate_defaults,
    failure,
    gather,
    trial_key,
)
from reindicate.protocols.new_user.scores import Scores
from reindicate.protocols.new_user.screening import describe_drugs, estimate_trials
from reindicate.protocols.new_user.tables import TRIAL
from reindicate.protocols.new_user.weighting import Population, Setting, trial_population
from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study

NamedRows = list[tuple[str, Row]]

# Looser than a single fit's. It moves a redraw's estimate by under a tenth of the redraws' spread.
REDRAW_TOLERANCE = 0.25


def estimate_study(
    cohorts: Cohorts,
    scores: Scores,
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> Tables:
    """The result tables, by the analysis that goes with the study's protocol."""
    if study.design.protocol != "liu2021" or not cohorts.trials:
        return estimate_trials(cohorts, scores, study, progress, runner)
    settings: Settings = {
        model: Setting(cohorts, study, model, scores.models[model], REDRAW_TOLERANCE)
        for model in study.analysis.propensity
    }
    tasks = [
        (model, trial.trial_id, redraw)
        for model in settings
        for trial in cohorts.trials
        for redraw in range(1, study.design.redraws + 1)
    ]
    rows: NamedRows = []
    for done, part in enumerate(runner(_run_redraw, settings, tasks), start=1):
        rows += part
        progress(done / len(tasks))
    tables = gather([as_tables([*rows, *describe_drugs(settings, cohorts.trials)])])

    # So far this holds only the failures. One failed redraw fails its trial, and no other.
    failed = tables["effect_estimates"].unique(list(TRIAL), keep="first", maintain_order=True)
    trials = _trial_rows(settings).join(failed, on=list(TRIAL), how="anti", maintain_order="left")
    estimates = pl.concat(
        [failed, summarise_redraws(trials, tables["redraw_estimates"])], how="diagonal_relaxed"
    )
    estimates = mark_candidates(estimates, study.analysis.fdr)
    return tables | {"effect_estimates": mark_challenges(estimates, tables["secondary_estimates"])}


def _trial_rows(settings: Settings) -> pl.DataFrame:
    cohorts = next(iter(settings.values())).cohorts
    can_be_redrawn = [_has_spare_comparators(cohorts, trial) for trial in cohorts.trials]
    return pl.DataFrame(
        trial_key(setting, trial, outcome)
        | estimate_defaults(setting, trial)
        | {"can_be_redrawn": can_be_redrawn[trial.trial_id]}
        for setting in settings.values()
        for trial in cohorts.trials
        for outcome in range(len(cohorts.outcomes))
    )


def _has_spare_comparators(cohorts: Cohorts, trial: Trial) -> bool:
    is_user = cohorts.member_is_user[trial.members]
    people = cohorts.person[cohorts.member_rows[trial.members][~is_user]]
    return bool(np.count_nonzero(np.bincount(people)) > COMPARATORS_PER_USER * is_user.sum())


def _run_redraw(settings: Settings, task: tuple[str, int, int]) -> NamedRows:
    model, trial_id, redraw = task
    setting = settings[model]
    trial = setting.cohorts.trials[trial_id]
    keys = [trial_key(setting, trial, outcome) for outcome in range(len(setting.cohorts.outcomes))]
    rows: NamedRows = []
    try:
        setting, trial = redrawn(setting, trial, redraw)
        shared = weighted_population(trial_population(setting, trial))
        for outcome, key in enumerate(keys):
            population = shared.where(
                setting.cohorts.event_day[shared.rows, outcome] != NOT_AT_RISK
            )
            estimate = key | {"redraw": redraw} | redraw_row(population, outcome)
            rows.append(("redraw_estimates", estimate))
            if redraw == 1 and population.has_both_arms:
                rows += [(name, key | row) for name, row in _describe(population, outcome)]
    except NUMERICAL_ERRORS as error:
        failed = estimate_defaults(setting, trial) | failure(error)
        return [("effect_estimates", key | failed) for key in keys]
    if redraw == 1 and model == "lstm_per_drug" and _is_first_of_its_drug(setting, trial):
        described = describe_drugs({model: setting}, [trial])
        rows += [(name, row) for name, row in described if name == "attention"]
    return rows


def _is_first_of_its_drug(setting: Setting, trial: Trial) -> bool:
    return trial.comparator == setting.study.comparator.strategies[0]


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
