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
from reindicate.simulation.formulary import FIRST_INGREDIENT_ID
from reindicate.simulation.prescribing import FREE, NO_DRUG, favourite
from reindicate.simulation.timeline import FIRST_DATE, HORIZON, NEVER
from reindicate.simulation.true_risks import Starters
from reindicate.simulation.world import CHUNK_PEOPLE, FIRST_PERSON_ID, Lives, World

# The arms' proportion in the target populations of `ate` and `overlap`.
USER_SHARE = 0.25
MEMBERS_PER_BATCH = 5_000
ARMS = ("user", "comparator")
MEASURES = ("risk", "late_events", "late_days")
TOTALS = ("weight", *(f"{measure}_as_{arm}" for arm in ARMS for measure in MEASURES))
TOTALS_KEY = {
    "trial_id": pl.Int64,
    "outcome": pl.String,
    "is_user": pl.Boolean,
    "comparator_id": pl.String,
}


@dataclass(frozen=True)
class TrialDrugs:
    drugs: Sequence[int]
    """Positions in the formulary: one ingredient, a class's members, or a combination's two."""
    comparators: Sequence[int]
    is_combination: bool = False
    users_per_comparator: float = 1.0
    """The ratio among all who are eligible, before any sampling. Only `overlap` needs it."""
    is_pooled: bool = False


def true_totals(
    world: World,
    trials: dict[int, TrialDrugs],
    members: pl.DataFrame,
    estimand: Literal["att", "ate", "overlap"],
    horizon: int = HORIZON,
    on_treatment: bool = False,
) -> pl.DataFrame:
    """Members' true risks in both arms, added up by the comparator that they took or would take.

    `members` has trial_id, person_id, index_date and is_user. The horizon is at most HORIZON.
    A combination has a truth under `att` only. `on_treatment` gives the risks had nobody stopped
    their index drug or started the other arm's.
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
    schema = pl.Schema(TOTALS_KEY | dict.fromkeys(TOTALS, pl.Float64))
    parts = [schema.to_frame()]
    for (chunk,), in_chunk in members.group_by("chunk", maintain_order=True):
        if not 0 <= chunk < world.n_chunks:
            raise _not_as_simulated()
        lives = world.lives(chunk)
        times = world.event_times(lives)
        utility = world.prescriber.utility(lives.histories) if estimand == "overlap" else None
        for batch in in_chunk.iter_slices(MEMBERS_PER_BATCH):
            switch = ArmSwitch(world, lives, trials, batch, on_treatment)
            starters = Starters(world, lives, times, switch.person, switch.day)
            weight = starters.is_at_risk * switch.is_possible
            if utility is not None:
                weight = weight * switch.overlap_weight(utility)
            values = [weight]
            arms = switch.as_user, switch.as_comparator
            for drugs, crossovers in zip(arms, switch.crossovers, strict=True):
                schedule = switch.visits.schedule(drugs)
                late = starters.late_window(
                    schedule, horizon, switch.last_day_on(drugs, crossovers)
                )
                values += [weight * each for each in (starters.risks(schedule, horizon), *late)]
            key = batch.select("trial_id", "is_user", comparator_id=switch.comparator_ids)
            for at, outcome in enumerate(world.codebook.outcomes):
                totals = {name: each[at] for name, each in zip(TOTALS, values, strict=True)}
                rows = key.with_columns(outcome=pl.lit(outcome.name), **totals)
                parts.append(_add_up(rows.select(schema.names()).cast(schema), *TOTALS_KEY))
    return _add_up(pl.concat(parts), *TOTALS_KEY)


def true_effects(totals: pl.DataFrame, left_out: pl.DataFrame | None = None) -> pl.DataFrame:
    """One row for each trial and outcome of `true_totals`, against the comparators that remain.

    `left_out` has the trial_id, outcome and comparator_id of those that do not.
    """
    arm = ("trial_id", "outcome", "is_user")
    kept = totals if left_out is None else totals.join(left_out, left_out.columns, how="anti")
    arms = _add_up(kept, *arm).join(_add_up(totals, *arm), arm, suffix="_all")
    # Users stay in the trial whichever comparator they would have taken. Those whose choice
    # remains stand for them all, scaled to the risk of them all.
    size = (
        pl.when("is_user")
        .then(pl.col("weight_all") * pl.col("risk_as_user") / pl.col("risk_as_user_all"))
        .otherwise("weight")
    )
    share = pl.when("is_user").then(USER_SHARE).otherwise(1 - USER_SHARE)

    def mean(total: str) -> pl.Expr:
        return (share * pl.col(total) / size).sum() / share.sum()

    user_rate, comparator_rate = (
        mean(f"late_events_as_{each}") / mean(f"late_days_as_{each}") for each in ARMS
    )
    return (
        arms.filter(pl.col("weight") > 0)
        .group_by("trial_id", "outcome")
        .agg(
            true_risk_difference=mean("risk_as_user") - mean("risk_as_comparator"),
            true_risk_ratio=mean("risk_as_user") / mean("risk_as_comparator"),
            true_late_hazard_ratio=(user_rate / comparator_rate).fill_nan(None),
        )
        .sort("trial_id", "outcome")
    )


class ArmSwitch:
    """The drugs that some members of a chunk would take over their lives, in each arm."""

    def __init__(
        self,
        world: World,
        lives: Lives,
        trials: dict[int, TrialDrugs],
        members: pl.DataFrame,
        on_treatment: bool,
    ) -> None:
        self.person, self.day = members["person"].to_numpy(), members["day"].to_numpy()
        if self.person.max() >= len(lives.drugs):
            raise _not_as_simulated()
        trial_ids, trial = np.unique(members["trial_id"].to_numpy(), return_inverse=True)
        # For each trial, its users' drugs and its comparators'. The last column is NO_DRUG.
        arms = np.zeros((2, len(trial_ids), world.formulary.size + 1), dtype=bool)
        for at, trial_id in enumerate(trial_ids):
            arms[0, at, trials[trial_id].drugs] = arms[1, at, trials[trial_id].comparators] = True
        self._arms = arms[:, trial]
        self._odds = np.array([trials[each].users_per_comparator for each in trial_ids])[trial]
        # Each arm's treatment ends on starting one of these. A pool is every other drug, so users
        # go on starting those as they would have.
        is_pool = np.array([trials[each].is_pooled for each in trial_ids])[trial, None]
        self.crossovers = self._arms[1] & ~is_pool, self._arms[0]

        is_user = members["is_user"].to_numpy()[:, None]
        own, other = np.where(is_user, self._arms, self._arms[::-1])
        factual = lives.drugs[self.person]
        self.visits = visits = lives.visits.of_people(self.person)
        is_own = np.take_along_axis(own, factual, axis=1)
        is_index = is_own & (visits.day == self.day[:, None])
        if not is_index.any(axis=1).all():
            raise _not_as_simulated()
        self._index = index = (np.arange(len(factual)), is_index.argmax(axis=1))
        is_past = visits.day <= self.day[:, None]

        # A user of a combination also loses its first drug, which comparators never had.
        kept = np.where(is_past & ~(is_own & is_user), factual, NO_DRUG)
        kept[index] = NO_DRUG
        self._pull = world.prescriber.pull(kept)
        # With Gumbel noise, the favourite among the other arm's drugs is distributed as the
        # choice of a member of that arm with the same record.
        score = visits.preference[visits.position[index]] + self._pull
        kept[index] = favourite(np.where(other[:, :-1], score, -np.inf))
        self.is_possible = kept[index] != NO_DRUG
        if on_treatment:
            self.visits = visits.never_stopping(index)
            self.as_user, self.as_comparator = (
                world.prescriber.choose(
                    visits,
                    np.where(is_past, np.where(is_own_arm, factual, kept), FREE),
                    barred[:, :-1],
                )
                for is_own_arm, barred in zip((is_user, ~is_user), self.crossovers, strict=True)
            )
        else:
            counterfactual = world.prescriber.choose(visits, np.where(is_past, kept, FREE))
            self.as_user = np.where(is_user, factual, counterfactual)
            self.as_comparator = np.where(is_user, counterfactual, factual)
        self.comparator_ids = pl.Series(self.as_comparator[index] + FIRST_INGREDIENT_ID)

    def last_day_on(self, drugs: np.ndarray, crossovers: np.ndarray) -> np.ndarray:
        """The day that the index drug's effect ends, or that the other arm's drug is started."""
        visits = self.visits
        is_switch = np.take_along_axis(crossovers, drugs, axis=1) & (visits.day > self.day[:, None])
        switch = np.where(is_switch, visits.day, NEVER).min(axis=1)
        stops = visits.stops(drugs)
        return switch if stops is None else np.minimum(switch, stops[self._index])

    def overlap_weight(self, utility: np.ndarray) -> np.ndarray:
        """A user's true chance of being a comparator."""
        score = utility[self.visits.position[self._index]] + self._pull
        users, comparators = logsumexp(np.where(self._arms[..., :-1], score, -np.inf), axis=2)
        return expit(np.log(self._odds) - logit(USER_SHARE) - users + comparators)


def _add_up(totals: pl.DataFrame, *key: str) -> pl.DataFrame:
    return totals.group_by(key, maintain_order=True).agg(pl.col(TOTALS).sum())


def _not_as_simulated() -> ReindicateError:
    return ReindicateError(
        "the cohorts hold a drug start that this version of the simulator does not make, so the "
        "truth is unknown; simulate the study again"
    )
