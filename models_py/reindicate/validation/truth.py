"""The truth of the trials in a warehouse of simulated claims, for their actual members."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import duckdb
import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.simulation.counterfactuals import TrialDrugs, true_effects, true_totals
from reindicate.simulation.effects import DEATH, SYNERGY
from reindicate.simulation.formulary import FIRST_INGREDIENT_ID
from reindicate.simulation.study_file import study_values
from reindicate.simulation.timeline import HORIZON
from reindicate.simulation.world import World
from reindicate.study import Study, parse_study

TRIAL_KEY = ["level", "drug_id", "outcome", "comparator"]
# The mean over this many members misses the mean over all by about 0.001 or less.
MAX_MEMBERS_PER_ARM = 10_000


class UnknownTruthError(ReindicateError):
    """A simulated study was changed into one whose truth the simulator cannot give."""


def require_known_truth(study: Study, world: World) -> None:
    as_simulated = parse_study(study_values(world))
    if study.source != as_simulated.source:
        raise UnknownTruthError("study.yml: `source` is not the simulated claims; restore it")
    if study.design.follow_up_days > HORIZON:
        raise UnknownTruthError(
            f"study.yml: the truth is known for {HORIZON} days; lower design.follow_up_days"
        )
    if study.design.protocol != "new_user":
        raise UnknownTruthError(
            "study.yml: only new_user cohorts have a truth of their own; "
            "use `reindicate validate --protocols new_user liu2021` to compare protocols"
        )
    for outcome in study.outcomes:
        if outcome not in as_simulated.outcomes:
            raise UnknownTruthError(
                f"study.yml: the truth is not known for the outcome {outcome.name!r} as defined "
                "here; restore it to what `simulate` wrote"
            )


@dataclass(frozen=True)
class Truth:
    """What is known of a warehouse's trials before their pools are audited."""

    planted: pl.DataFrame
    """trial_id, TRIAL_KEY and planted_hazard_ratio."""
    totals: pl.DataFrame
    """From `true_totals`. It is empty when no drug does anything."""

    @classmethod
    def of(cls, connection: duckdb.DuckDBPyConnection, world: World, study: Study) -> Self:
        """For the study's estimand and follow-up. The warehouse must hold `new_user` cohorts."""
        trials = _read_trials(connection)
        outcomes = [outcome.name for outcome in world.codebook.outcomes]
        planted = pl.DataFrame(
            [
                (trial_id, name, planted_hazard_ratio(world, drugs, level, outcome))
                for trial_id, drugs, level in trials["trial_id", "drugs", "level"].iter_rows()
                for outcome, name in enumerate(outcomes)
            ],
            {"trial_id": pl.Int64, "outcome": pl.String, "planted_hazard_ratio": pl.Float64},
            orient="row",
        )
        has_effects = any(map(world.effects.can_change, [DEATH, *range(len(outcomes))]))
        designs = {
            row["trial_id"]: TrialDrugs(
                row["drugs"],
                row["comparators"],
                row["level"] == "combination",
                row["odds"],
                row["comparator"] == "pooled",
            )
            for row in trials.drop_nulls("comparators").iter_rows(named=True)
            if has_effects
        }
        return cls(
            trials.join(planted, on="trial_id").select(
                "trial_id", *TRIAL_KEY, "planted_hazard_ratio"
            ),
            true_totals(
                world,
                designs,
                _read_members(connection),
                study.estimand,
                study.design.follow_up_days,
                study.design.follow_up == "on_treatment",
            ),
        )

    def table(self, audit: pl.DataFrame | None = None) -> pl.DataFrame:
        """One row per TRIAL_KEY: planted_hazard_ratio and the columns of `true_effects`.

        `audit` has the outcome and drug_id of each ingredient that pooled trials left out.
        """
        left_out = None
        if audit is not None:
            pooled = self.planted.filter(comparator="pooled").select("trial_id", "outcome")
            left_out = pooled.join(audit.select("outcome", comparator_id="drug_id"), "outcome")
        effects = true_effects(self.totals, left_out)
        table = self.planted.join(effects, ["trial_id", "outcome"], how="left")
        if self.totals.is_empty():
            table = table.with_columns(
                true_risk_difference=0.0, true_risk_ratio=1.0, true_late_hazard_ratio=1.0
            )
        return table.drop("trial_id").sort(TRIAL_KEY)

    def save(self, directory: Path) -> None:
        for name, frame in vars(self).items():
            frame.write_parquet(directory / f"{name}.parquet")

    @classmethod
    def load(cls, directory: Path) -> Self:
        paths = (directory / f"{field.name}.parquet" for field in fields(cls))
        return cls(*(pl.read_parquet(path, glob=False) for path in paths))


def latest_audit(connection: duckdb.DuckDBPyConnection, model: str) -> pl.DataFrame:
    """The comparators that the last screen left out of its pools."""
    return connection.sql(
        """
        select outcome, drug_id from estimates.comparator_audit
        where propensity_model = ?
            and run_id = (
                select arg_max(run_id, run_number) from estimates.runs where kind = 'screen'
            )
        """,
        params=[model],
    ).pl()


def planted_hazard_ratio(world: World, drugs: list[int], level: str, outcome: int) -> float:
    """Against no drug: a class's geometric mean, and a combination's product."""
    ratios = world.effects.hazard_ratios[drugs, outcome]
    if level == "combination":
        is_synergy = outcome == 0 and set(drugs) == set(world.effects.synergy or ())
        return float(ratios.prod() * (SYNERGY if is_synergy else 1))
    return round(float(np.exp(np.log(ratios).mean())), 10)


def _read_trials(connection: duckdb.DuckDBPyConnection) -> pl.DataFrame:
    return connection.sql(
        """
        with positions as (
            select exposure_id, ingredient_id::bigint - $first_id as drug
            from cohorts.exposure_ingredients
        ),

        own as (select exposure_id, list(drug order by drug) as drugs from positions group by all),

        pools as (
            select trial_id, list(distinct drug order by drug) as comparators
            from cohorts.trial_comparators inner join positions using (exposure_id)
            group by all
        )

        select
            trial_id::bigint as trial_id, level::varchar as level, drug_id,
            comparator::varchar as comparator, drugs, comparators,
            trials.n_users / greatest(n_eligible_comparators, 1) as odds
        from cohorts.trials
        inner join cohorts.exposures using (exposure_id)
        inner join own using (exposure_id)
        left join pools using (trial_id)
        where role = 'reported'
        """,
        params={"first_id": FIRST_INGREDIENT_ID},
    ).pl()


def _read_members(connection: duckdb.DuckDBPyConnection) -> pl.DataFrame:
    return connection.sql(
        """
        with sampled as (
            select trial_id, is_user, unnest(min_by(index_id, hash(index_id), $cap)) as index_id
            from cohorts.trial_members
            group by trial_id, is_user
        )

        select trial_id::bigint as trial_id, is_user, person_id, index_date
        from sampled inner join cohorts.index_dates using (index_id)
        order by trial_id, index_id
        """,
        params={"cap": MAX_MEMBERS_PER_ARM},
    ).pl()
