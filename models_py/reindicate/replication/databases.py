"""Read each database's newest screen, and refuse those that do not answer the same question."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate.warehouse.results.reading import open_results_file

# ICD codes that share this many characters are of one category.
CATEGORY_LENGTH = 3


@dataclass(frozen=True, eq=False)
class Database:
    path: Path
    run: dict[str, Any]
    """Its screen's row of `runs`."""
    trials: pl.DataFrame
    """Its primary rows of `effect_estimates`, with the run's `looks_ahead`."""
    members: pl.DataFrame
    code_sets: pl.DataFrame

    @property
    def name(self) -> str:
        return str(self.trials["database"][0])

    @property
    def study(self) -> dict[str, Any]:
        return dict(json.loads(self.run["study"]))

    @property
    def question(self) -> dict[str, str]:
        """What must be the same in every database, in words."""
        trial, study = self.trials.row(0, named=True), self.study
        named = study["comparator"]["drugs"] if trial["comparator"] == "named" else []
        # Under `outcomes: all`, each database has the groups that are common enough there.
        outcomes = {"all"} if self.trials["is_first_pass"].any() else set(self.trials["outcome"])
        return {
            "disease": trial["disease"],
            "outcomes": ", ".join(sorted(outcomes, key=str.casefold)),
            "horizon": f"{trial['follow_up_days']} days",
            "estimand": trial["estimand"],
            "follow-up": study["design"].get("follow_up", "intention_to_treat"),
            "protocol": trial["protocol"],
            "comparator": " ".join([trial["comparator"], *sorted(named, key=str.casefold)]),
        }


def read_databases(paths: Sequence[Path]) -> list[Database]:
    """A path is a results.duckdb of any name, or the folder that holds one."""
    if len(paths) < 2:
        raise ReindicateError("combine: name the results.duckdb of two databases or more")
    databases = [_read(StudyFolder.of(path).results if path.is_dir() else path) for path in paths]
    for first, second in combinations(databases, 2):
        if problems := "; ".join(_problems(first, second)):
            raise ReindicateError(f"{first.path} and {second.path} cannot be combined: {problems}")
    return databases


def strictest_fdr(databases: Sequence[Database]) -> float:
    return float(min(database.study["analysis"]["fdr"] for database in databases))


def code_differences(databases: Sequence[Database]) -> list[str]:
    """The disease and outcomes that two databases define by other codes of one system."""
    return sorted(
        {
            name
            for first, second in combinations(databases, 2)
            for name, own, other in _shared_systems(first, second)
            if set(own.rows()) != set(other.rows())
        }
    )


def _read(path: Path) -> Database:
    if not path.is_file():
        raise ReindicateError(f"{path}: no such file; name a database's results.duckdb")
    with open_results_file(path, "name a published results.duckdb") as results:
        runs = results.sql("from latest_runs where kind = 'screen'").pl()
        if runs.is_empty():
            raise ReindicateError(f"{path}: holds no screen; run `reindicate screen` there first")
        trials = results.sql("from latest_effect_estimates where is_primary").pl()
        if trials.is_empty():
            raise ReindicateError(f"{path}: its newest screen has no trials; leave it out")
        members = results.sql("from latest_drug_members").pl()
        code_sets = results.sql("from latest_code_sets where role in ('disease', 'outcome')").pl()
    run = runs.row(0, named=True)
    trials = trials.with_columns(looks_ahead=run["looks_ahead"])
    return Database(path, run, trials, members, code_sets)


def _problems(first: Database, second: Database) -> Iterator[str]:
    if first.name.casefold() == second.name.casefold():
        yield f"both are the database {first.name!r} (if they differ, set source.name in each)"
    elif (ratios := _ratios(first)) and ratios == _ratios(second):
        yield f"{first.name!r} and {second.name!r} are the same database, with the same estimates"
    elif _have_same_users(first, second):
        yield f"{first.name!r} and {second.name!r} are the same database, with the same users"
    for subject, own in first.question.items():
        if str(own).casefold() != str(other := second.question[subject]).casefold():
            yield f"they differ in {subject} ({own!r} against {other!r})"
    for name, *code_sets in _shared_systems(first, second):
        own_codes, other_codes = (codes.filter(~pl.col("is_excluded")) for codes in code_sets)
        # Concept ids are left out: two that differ can have the same descendants.
        if code_sets[0]["system"][0] in ("icd9", "icd10") and not _overlap(own_codes, other_codes):
            yield f"their {code_sets[0]['system'][0]} codes for {name!r} have nothing in common"


def _ratios(database: Database) -> set[tuple[Any, ...]]:
    columns = ["risk_ratio", "rr_ci_lower", "calibrated_risk_ratio", "calibrated_ci_lower"]
    return set(database.trials.drop_nulls("risk_ratio").select("drug_name", *columns).rows())


def _have_same_users(first: Database, second: Database) -> bool:
    """Two studies of the same claims can differ a little in their estimates, by seed or by pool."""
    shared = first.trials.join(second.trials, ["drug_name", "outcome"], suffix="_other")
    users = ("n_users", "events_users", "person_years_users")
    is_same = pl.all_horizontal(pl.col(name) == pl.col(f"{name}_other") for name in users)
    gap = (pl.col("risk_difference") - pl.col("risk_difference_other")).abs()
    # Two databases would differ by about a whole standard error.
    is_close = (gap / pl.col("standard_error")).median() < 0.5
    return bool(shared.drop_nulls(users).select(is_same.all() & is_close).item())


def _shared_systems(
    first: Database, second: Database
) -> Iterator[tuple[str, pl.DataFrame, pl.DataFrame]]:
    """For each code set and coding system that both use: its name, and the codes of each."""
    own, other = (
        database.code_sets.drop("run_id")
        .with_columns(pl.col("name").str.to_lowercase())
        .partition_by("role", "name", "system", as_dict=True)
        for database in (first, second)
    )
    for key in own:
        if key in other:
            yield key[1], own[key], other[key]


def _overlap(own: pl.DataFrame, other: pl.DataFrame) -> bool:
    own_ranges, other_ranges = (
        codes.select(pl.col("first_code", "last_code").str.head(CATEGORY_LENGTH)).unique().rows()
        for codes in (own, other)
    )
    return any(a <= d and c <= b for a, b in own_ranges for c, d in other_ranges)
