"""Aggregates that describe a trial: curves, propensities, its comparators, attention."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from reindicate.estimators.contrasts import Risk
from reindicate.estimators.overlap import area_under, preference_scores, roc_curves
from reindicate.estimators.survival import CENSORED, COMPETING, EVENT
from reindicate.propensity.attention import STREAMS
from reindicate.propensity.baseline import RECENCY_DAYS
from reindicate.propensity.cohorts import Exposure, FollowUpEnd, Trial
from reindicate.protocols.trials.counts import counted
from reindicate.protocols.trials.risks import Risks
from reindicate.protocols.trials.weighting import Contexts, Population, TrialContext

Row = dict[str, Any]

ARMS = ("users", "comparators")
N_PREFERENCE_BINS = 10
FALSE_POSITIVE_RATES = np.array([0, 0.02, 0.05, *np.linspace(0.1, 1, 10).round(1)])
N_POOL_DRUGS = 50
N_ATTENDED_CODES = 15
TIME_LABELS = (
    "index day",
    *(f"{start + 1} to {stop} days before" for start, stop in pairwise(RECENCY_DAYS)),
    f"over {RECENCY_DAYS[-1]} days before",
)


def curve_rows(risks: Risks) -> Iterator[Row]:
    for arm, members, mean in zip(ARMS, risks.population.weights.arms, risks.means, strict=True):
        follow_up = risks.follow_up.take(members)
        people, is_event = risks.population.people[members], follow_up.ending == EVENT
        variances = np.square(risks.population.clusters.standard_error(mean.influence))
        start = {"arm": arm, "day": 0, **counted("n_at_risk", people), "n_events": 0}
        yield start | {"risk": 0.0, "ci_lower": 0.0, "ci_upper": 0.0}
        for day, value, variance in zip(risks.days.tolist(), mean.value, variances, strict=True):
            risk = Risk.of(value, variance, mean.effective_size)
            yield {
                "arm": arm,
                "day": day,
                **counted("n_at_risk", people[follow_up.day >= day]),
                **counted("n_events", people[is_event & (follow_up.day <= day)]),
                "risk": risk.value,
            } | dict(zip(("ci_lower", "ci_upper"), risk.interval(), strict=True))


def follow_up_rows(risks: Risks) -> Iterator[Row]:
    population, day, ending = risks.population, risks.follow_up.day, risks.follow_up.ending
    cohorts = population.context.cohorts
    is_censored = ending == CENSORED
    has_stopped = is_censored & (day < cohorts.follow_up_days[population.rows])
    end = np.where(is_censored & ~has_stopped, cohorts.follow_up_end[population.rows], -1)
    reasons = {
        "n_reached_horizon": end == FollowUpEnd.HORIZON,
        "n_died": (ending == COMPETING) | (end == FollowUpEnd.DEATH),
        "n_stopped": has_stopped,
        "n_disenrolled": end == FollowUpEnd.DISENROLLED,
        "n_end_of_data": end == FollowUpEnd.END_OF_DATA,
    }
    quartiles = ("lower_quartile_days", "median_days", "upper_quartile_days")
    for arm, members in zip(ARMS, population.weights.arms, strict=True):
        row = {"arm": arm} | dict(
            zip(quartiles, np.quantile(day[members], (0.25, 0.5, 0.75)), strict=True)
        )
        for column, has_ended_so in reasons.items():
            row |= counted(column, population.people[members[has_ended_so[members]]])
        yield row


def preference_rows(population: Population) -> Iterator[Row]:
    preference = preference_scores(population.logit, population.is_user)
    bins = np.minimum(preference * N_PREFERENCE_BINS, N_PREFERENCE_BINS - 1).astype(np.intp)
    for arm, members in zip(ARMS, population.weights.arms, strict=True):
        weighted = np.bincount(bins[members], population.weights.arm[members], N_PREFERENCE_BINS)
        for number in range(N_PREFERENCE_BINS):
            in_bin = members[bins[members] == number]
            yield {
                "arm": arm,
                **counted("n", population.people[in_bin]),
                "bin_lower": number / N_PREFERENCE_BINS,
                "bin_upper": (number + 1) / N_PREFERENCE_BINS,
                "share": len(in_bin) / len(members),
                "weighted_share": weighted[number] / weighted.sum(),
            }


def roc_rows(population: Population) -> tuple[list[Row], Row]:
    """The three curves, and the area under each."""
    curves = roc_curves(population.logit, population.weights)
    rows = [
        {"curve": name, "false_positive_rate": false_rate, "true_positive_rate": true_rate}
        for name, curve in curves.items()
        for false_rate, true_rate in zip(
            FALSE_POSITIVE_RATES,
            np.interp(FALSE_POSITIVE_RATES, *curve) * (FALSE_POSITIVE_RATES > 0),
            strict=True,
        )
    ]
    columns = ("auc", "weighted_auc", "expected_auc")
    return rows, dict(zip(columns, map(area_under, curves.values()), strict=True))


def pool_rows(population: Population) -> Iterator[Row]:
    """The weightiest comparator drugs, and the rest as one row."""
    cohorts, members = population.context.cohorts, population.weights.arms[1]
    exposure, weights = cohorts.exposure[population.rows[members]], population.weights.arm[members]
    counts, shares = np.bincount(exposure), np.bincount(exposure, weights / weights.sum())
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(counts)]
    for drug in order[:N_POOL_DRUGS].tolist():
        yield {
            "comparator_drug_id": cohorts.exposures[drug].drug_id,
            "comparator_drug_name": cohorts.exposures[drug].drug_name,
            "n": int(counts[drug]),
            "weighted_share": shares[drug],
        }
    if len(rest := order[N_POOL_DRUGS:]):
        yield {
            "comparator_drug_id": "other",
            "comparator_drug_name": f"{len(rest)} other drugs",
            **counted("n", population.people[members[np.isin(exposure, rest)]]),
            "weighted_share": shares[rest].sum(),
        }


def attention_rows(context: TrialContext, exposure: Exposure) -> Iterator[Row]:
    model = context.model
    if model.attention_share.ndim < 3 or exposure.exposure_id >= model.attention_share.shape[1]:
        return
    labels = [*context.cohorts.covariates["name"], *TIME_LABELS]
    n_codes = len(labels) - len(TIME_LABELS)
    for number, stream in enumerate(STREAMS):
        shares = model.attention_share[number, exposure.exposure_id]
        people = model.attention_people[number, exposure.exposure_id]
        top_codes = np.argsort(-shares[:n_codes], kind="stable")[:N_ATTENDED_CODES]
        for kind, columns in (("code", top_codes), ("time", np.arange(n_codes, len(labels)))):
            for position, column in enumerate(columns[people[columns] > 0].tolist(), start=1):
                yield {
                    "kind": kind,
                    "stream": stream,
                    "label": labels[column],
                    "position": position,
                    "n_people": int(people[column]),
                    "attention_share": float(shares[column] / shares[n_codes:].sum()),
                }


def member_rows(context: TrialContext, exposure: Exposure) -> Iterator[Row]:
    for covariate in exposure.ingredient_covariates if exposure.level != "ingredient" else []:
        _, code, name = context.cohorts.covariates.row(covariate)
        yield {"ingredient_id": code, "ingredient_name": name}


def exclusion_row(population: Population) -> Row:
    """What lies between the study's attrition and the arms of one outcome's trial."""
    cohorts, trial = population.context.cohorts, population.trial
    was_user, is_user = cohorts.member_is_user[trial.members], population.is_user
    members = cohorts.member_rows[trial.members]
    is_audited_out = ~was_user & np.isin(cohorts.exposure[members], population.left_out)
    had_outcome = ~was_user & ~is_audited_out
    had_outcome[population.positions] = False
    n_starters = cohorts.n_index_dates[trial.exposure.exposure_id]
    return {
        "n_users_not_new": int(n_starters - was_user.sum()),
        "n_users_prior_outcome": int(was_user.sum() - is_user.sum()),
        **counted("n_comparators_prior_outcome", cohorts.person[members[had_outcome]]),
        **counted("n_comparators_left_out", cohorts.person[members[is_audited_out]]),
    }


def describe_drugs(contexts: Contexts, trials: list[Trial]) -> Iterator[tuple[str, Row]]:
    for exposure in {trial.exposure.exposure_id: trial.exposure for trial in trials}.values():
        for row in member_rows(next(iter(contexts.values())), exposure):
            yield "drug_members", exposure.key | row
        for model, context in contexts.items():
            for row in attention_rows(context, exposure):
                yield "attention", exposure.key | {"propensity_model": model} | row
