"""`lstm_per_drug`: a network of its own for each trial."""

from dataclasses import replace

import numpy as np

from reindicate.propensity.per_drug import Members, PerDrugFit, fit_per_drug
from reindicate.protocols.new_user.cohorts import NOT_AT_RISK, Cohorts, Trial
from reindicate.protocols.new_user.scores import ModelScores
from reindicate.runners import Progress, Runner
from reindicate.study import Study


def score_per_drug(
    cohorts: Cohorts,
    study: Study,
    outcome_models: ModelScores,
    progress: Progress,
    runner: Runner,
) -> ModelScores:
    """Add each trial's logits to `outcome_models`, and each drug's attention in its first trial."""
    is_primary_model = study.analysis.propensity[0] == "lstm_per_drug"
    trials = [trial for trial in cohorts.trials if trial.role != "challenge" or is_primary_model]
    fits = []
    for fit in runner(_fit_trial, (cohorts, study), trials):
        fits.append(fit)
        progress(len(fits) / len(trials))
    return with_fits(cohorts, outcome_models, list(zip(trials, fits, strict=True)))


def with_fits(
    cohorts: Cohorts, outcome_models: ModelScores, fits: list[tuple[Trial, PerDrugFit | None]]
) -> ModelScores:
    scores = replace(outcome_models, member_logits=np.zeros(len(cohorts.member_rows), np.float32))
    for trial, fit in reversed(fits):
        if fit is None:
            continue
        if scores.attention_share.ndim < 3:
            n_streams, n_columns = fit.attention.share.shape
            shape = (n_streams, len(cohorts.exposures), n_columns)
            scores = replace(
                scores,
                attention_share=np.zeros(shape, np.float32),
                attention_people=np.zeros(shape, np.int32),
            )
        scores.member_logits[trial.members] = fit.logit
        scores.attention_share[:, trial.exposure.exposure_id] = fit.attention.share
        scores.attention_people[:, trial.exposure.exposure_id] = fit.attention.n_people
    return scores


def fit_trial(cohorts: Cohorts, study: Study, trial: Trial, redraw: int = 0) -> PerDrugFit | None:
    """On the members at risk of some outcome. None if that leaves an arm empty."""
    if cohorts.histories_with_refills is None:
        raise TypeError("lstm_per_drug reads every fill: give load_cohorts the study")
    rows = cohorts.member_rows[trial.members]
    is_at_risk = (cohorts.event_day[rows, : len(cohorts.outcomes)] != NOT_AT_RISK).any(axis=1)
    rows, is_user = rows[is_at_risk], cohorts.member_is_user[trial.members][is_at_risk]
    if not 0 < is_user.sum() < len(rows):
        return None
    members = Members(
        cohorts.baseline,
        cohorts.histories_with_refills,
        rows,
        cohorts.person[rows],
        is_user,
        trial.exposure.ingredient_covariates,
    )
    seed = (study.analysis.seed, redraw, *trial.exposure.drug_id.encode())
    fit = fit_per_drug(members, seed, study.analysis.device)
    logit = np.zeros(len(is_at_risk), np.float32)
    logit[is_at_risk] = fit.logit
    return replace(fit, logit=logit)


def _fit_trial(shared: tuple[Cohorts, Study], trial: Trial) -> PerDrugFit | None:
    return fit_trial(*shared, trial)
