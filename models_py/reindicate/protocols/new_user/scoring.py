"""Fit the study's propensity and outcome models, and score every index date."""

from itertools import chain, zip_longest

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.examples import Examples
from reindicate.propensity.prognosis import NetworkSummary, predict_hazards
from reindicate.propensity.risk_factors import pair_columns
from reindicate.protocols.new_user.cohorts import NO_EVENT, NOT_AT_RISK, Cohorts, FollowUpEnd
from reindicate.protocols.new_user.scores import ModelScores, Scores
from reindicate.runners import Progress, Runner, ignore_progress, run_in_threads
from reindicate.study import Study

# Across outcomes, each one's strongest first.
MAX_SHARED_PAIRS = 8


def score_cohorts(
    cohorts: Cohorts,
    study: Study,
    progress: Progress = ignore_progress,
    runner: Runner = run_in_threads,
) -> Scores:
    if not cohorts.trials:
        return Scores({})
    examples = training_examples(cohorts, study)
    models = {}
    if "lstm" in study.analysis.propensity:
        models["lstm"] = _score_with_network(cohorts, examples, study, progress, runner)
    if set(study.analysis.propensity) - {"lstm"}:
        prognosis = predict_hazards(examples, None, range(len(examples.is_event)), runner)
        models["logistic"] = ModelScores(prognosis.log_hazards)
    if "lstm_per_drug" in study.analysis.propensity:
        models["lstm_per_drug"] = models["logistic"]
        # Under liu2021 every redraw trains a network of its own instead.
        if study.design.protocol != "liu2021":
            from reindicate.protocols.new_user.per_drug import score_per_drug

            models["lstm_per_drug"] = score_per_drug(
                cohorts, study, models["logistic"], progress, runner
            )
    progress(1)
    return Scores(models)


def training_examples(cohorts: Cohorts, study: Study) -> Examples:
    event_day = cohorts.event_day[:, : len(cohorts.outcomes)].T
    days = cohorts.follow_up_days
    days_to_outcome = np.where(event_day > NO_EVENT, event_day, days * (event_day != NOT_AT_RISK))
    return Examples(
        baseline=cohorts.baseline,
        histories=cohorts.histories,
        person=cohorts.person,
        drug=cohorts.exposure,
        drug_covariates=np.array(
            [
                each.ingredient_covariates[0]
                for each in cohorts.exposures
                if each.level == "ingredient"
            ],
            np.intp,
        ),
        # The outcomes, then each `Endpoint`.
        is_event=np.vstack(
            [
                event_day > NO_EVENT,
                cohorts.follow_up_end == FollowUpEnd.DEATH,
                cohorts.follow_up_end == FollowUpEnd.DISENROLLED,
                cohorts.protocol_days < days,
            ]
        ),
        days_at_risk=np.vstack([days_to_outcome, days, days, cohorts.protocol_days]).astype(
            event_day.dtype
        ),
        horizon=study.design.follow_up_days,
        seed=study.analysis.seed,
        max_training_people=study.analysis.max_training_people,
    )


def _score_with_network(
    cohorts: Cohorts, examples: Examples, study: Study, progress: Progress, runner: Runner
) -> ModelScores:
    # Importing torch takes seconds, which a `logistic` screen or a resumed run need not pay.
    from reindicate.propensity.scoring import TrialArms, cross_fit

    arms = TrialArms(_members_by_row(cohorts), *_arm_drugs(cohorts, examples))
    network = cross_fit(examples, arms, study.analysis.device, runner, progress)
    outcomes = range(len(cohorts.outcomes))
    prognosis = predict_hazards(
        examples, NetworkSummary(network.prescribing_axes, network.log_hazards), outcomes, runner
    )
    network.log_hazards[outcomes] = prognosis.log_hazards
    factors = prognosis.risk_factors
    by_rank = chain.from_iterable(zip_longest(*(each.pairs for each in factors)))
    pairs = list(dict.fromkeys(pair for pair in by_rank if pair))[:MAX_SHARED_PAIRS]
    paired = pair_columns(cohorts.baseline, np.arange(len(cohorts.person)), pairs)
    return ModelScores(
        network.log_hazards,
        network.member_logits,
        np.hstack([network.prescribing_axes, paired]),
        np.unique([covariate for each in factors for covariate in each.covariates]).astype(np.intp),
        network.attention.share,
        network.attention.n_people,
    )


def _members_by_row(cohorts: Cohorts) -> sparse.csr_array:
    n_members = len(cohorts.member_rows)
    bounds = np.array([*(trial.members.start for trial in cohorts.trials), n_members], np.int32)
    return sparse.csc_array(
        (np.arange(n_members, dtype=np.int32), cohorts.member_rows, bounds),
        shape=(len(cohorts.person), len(cohorts.trials)),
    ).tocsr()


def _arm_drugs(cohorts: Cohorts, examples: Examples) -> tuple[Array, Array]:
    """Trials by ingredient exposures: the drugs that users start, and that comparators start."""
    is_part = np.array(
        [
            np.isin(examples.drug_covariates, each.ingredient_covariates)
            for each in cohorts.exposures
        ]
    )
    return (
        is_part[[trial.exposure.exposure_id for trial in cohorts.trials]],
        np.array([is_part[trial.comparator_exposures].any(axis=0) for trial in cohorts.trials]),
    )
