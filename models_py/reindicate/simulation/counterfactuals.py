"""The true effect of a trial: each member's life again, had they started the other arm's drug.

Only the index day's choice is changed. Later choices follow as they would have, with the same
random draws, so crossing over dilutes the truth just as it dilutes an intention-to-treat estimate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from scipy.special import expit, logit, logsumexp

from reindicate.errors import ReindicateError
from reindicate.simulation.effects import DEATH
from reindicate.simulation.hazards import Hazard
from reindicate.simulation.prescribing import FREE, NO_DRUG, Visits, favourite
from reindicate.simulation.timeline import FIRST_DATE, HORIZON
from reindicate.simulation.world import CHUNK_PEOPLE, FIRST_PERSON_ID, Lives, World

# The arms' proportion in the target populations of `ate` and `overlap`.
USER_SHARE = 0.25
INTEGRATION_STEPS = 12


@dataclass(frozen=True)
class TrialDrugs:
    drugs: Sequence[int]
    """Positions in the formulary: one ingredient, a class's members, or a combination's two."""
    comparators: Sequence[int]
    is_combination: bool = False
    users_per_comparator: float = 1.0
    """The ratio among all who are eligible, before any sampling. Only `overlap` needs it."""


def true_effects(
    world: World,
    trials: dict[int, TrialDrugs],
    members: pl.DataFrame,
    estimand: Literal["att", "ate", "overlap"],
    horizon: int = HORIZON,
) -> pl.DataFrame:
    """One row per trial and outcome, from members' trial_id, person_id, index_date and is_user.

    The horizon is at most HORIZON.
    Nobody is lost to follow-up. Death competes where the format records it, and is otherwise
    removed, as treating it as censoring does. A combination has a truth under `att` only.
    """
    position = pl.col("person_id") - FIRST_PERSON_ID
    known = [at for at, trial in trials.items() if estimand == "att" or not trial.is_combination]
    members = members.filter(
        pl.col("trial_id").is_in(known), pl.col("is_user") | (estimand == "ate")
    ).with_columns(
        chunk=position // CHUNK_PEOPLE,
        person=position % CHUNK_PEOPLE,
        day=(pl.col("index_date") - FIRST_DATE).dt.total_days(),
    )
    sums = []
    for (chunk,), in_chunk in members.group_by("chunk"):
        if not 0 <= chunk < world.n_chunks:
            raise _not_as_simulated()
        lives = world.lives(chunk)
        onsets = world.event_times(lives).outcomes
        utility = world.prescriber.utility(lives.histories) if estimand == "overlap" else None
        for (trial_id, is_user), arm in in_chunk.group_by("trial_id", "is_user"):
            person, day = arm["person"].to_numpy(), arm["day"].to_numpy()
            switch = ArmSwitch(world, lives, trials[trial_id], is_user, person, day)
            weight = np.ones(len(day)) if utility is None else switch.overlap_weight(utility)
            courses = (switch.factual, switch.counterfactual)[:: 1 if is_user else -1]
            risks = [true_risks(world, lives, person, day, drugs, horizon) for drugs in courses]
            for outcome, onset in enumerate(onsets):
                at_risk = weight * switch.is_possible * (onset[person] > day)
                totals = (at_risk.sum(), *(at_risk @ risk[outcome] for risk in risks))
                sums.append((trial_id, is_user, outcome, *totals))
    return _contrast(sums, [outcome.name for outcome in world.codebook.outcomes])


class ArmSwitch:
    """The drugs of some members of one arm, as they were and as they would be in the other."""

    def __init__(
        self,
        world: World,
        lives: Lives,
        trial: TrialDrugs,
        is_user: bool,
        person: np.ndarray,
        day: np.ndarray,
    ) -> None:
        own, other = (trial.drugs, trial.comparators)[:: 1 if is_user else -1]
        if person.max() >= len(lives.drugs):
            raise _not_as_simulated()
        self._trial = trial
        self.factual = lives.drugs[person]
        visits: Visits = lives.visits.of_people(person)
        is_own = np.isin(self.factual, own)
        is_index = is_own & (visits.day == day[:, None])
        if not is_index.any(axis=1).all():
            raise _not_as_simulated()
        index = (np.arange(len(person)), is_index.argmax(axis=1))
        is_past = visits.day <= day[:, None]

        # A user of a combination also loses its first drug, which comparators never had.
        kept = np.where(is_past & ~(is_own & is_user), self.factual, NO_DRUG)
        kept[index] = NO_DRUG
        self._position, self._pull = visits.position[index], world.prescriber.pull(kept)
        # With Gumbel noise, the favourite among the other arm's drugs is distributed as the
        # choice of a member of that arm with the same record.
        choice = favourite((visits.preference[self._position] + self._pull)[:, other])
        self.is_possible = choice != NO_DRUG
        kept[index] = np.where(self.is_possible, np.asarray(other)[choice], NO_DRUG)
        self.counterfactual = world.prescriber.choose(visits, np.where(is_past, kept, FREE))

    def overlap_weight(self, utility: np.ndarray) -> np.ndarray:
        """A user's true chance of being a comparator."""
        trial, score = self._trial, utility[self._position] + self._pull
        log_odds = logsumexp(score[:, trial.drugs], 1) - logsumexp(score[:, trial.comparators], 1)
        return expit(np.log(trial.users_per_comparator) - logit(USER_SHARE) - log_odds)


def true_risks(
    world: World, lives: Lives, person: np.ndarray, day: np.ndarray, drugs: np.ndarray, horizon: int
) -> np.ndarray:
    """Per outcome and row, the risk within the horizon of one who is alive and free of it."""
    start = day[:, None]
    visit_days = np.clip(lives.visits.day[person], start, start + horizon)
    steps = start + np.linspace(0, horizon, INTEGRATION_STEPS + 1).astype(np.int64)
    unsorted = np.hstack([visit_days, steps])
    order = np.argsort(unsorted, axis=1, kind="stable")
    edges = np.take_along_axis(unsorted, order, axis=1)
    visits_so_far = np.cumsum(order < visit_days.shape[1], axis=1)[:, :-1]

    def increments(hazard: Hazard, outcome: int) -> np.ndarray:
        multipliers = np.take_along_axis(
            world.effects.multipliers(drugs, outcome), visits_so_far, 1
        )
        return np.diff(hazard.until(person[:, None], edges)) * multipliers

    dying = increments(lives.hazards.death, DEATH) if world.settings.records_death else 0.0
    risks = []
    for outcome, hazard in enumerate(lives.hazards.outcomes):
        falling_ill = increments(hazard, outcome)
        either = falling_ill + dying
        leaves = np.exp(either - np.cumsum(either, axis=1)) * -np.expm1(-either)
        risks.append((leaves * falling_ill / np.maximum(either, 1e-300)).sum(axis=1))
    return np.array(risks)


def _contrast(sums: list[tuple], outcomes: list[str]) -> pl.DataFrame:
    schema = {"trial_id": pl.Int64, "is_user": pl.Boolean, "outcome": pl.Int64}
    totals = dict.fromkeys(("weight", "as_user", "as_comparator"), pl.Float64)
    arms = (
        pl.DataFrame(sums, {**schema, **totals}, orient="row")
        .sort(pl.all())
        .group_by("trial_id", "outcome", "is_user")
        .sum()
        .filter(pl.col("weight") > 0)
    )
    share = pl.when("is_user").then(USER_SHARE).otherwise(1 - USER_SHARE)
    as_user, as_comparator = (
        (share * pl.col(total) / pl.col("weight")).sum() / share.sum()
        for total in ("as_user", "as_comparator")
    )
    return (
        arms.group_by("trial_id", "outcome")
        .agg(true_risk_difference=as_user - as_comparator, true_risk_ratio=as_user / as_comparator)
        .sort("trial_id", "outcome")
        .with_columns(
            pl.col("outcome").replace_strict(dict(enumerate(outcomes)), return_dtype=pl.String)
        )
    )


def _not_as_simulated() -> ReindicateError:
    return ReindicateError(
        "the cohorts hold a drug start that this version of the simulator does not make, so the "
        "truth is unknown; simulate the study again"
    )
