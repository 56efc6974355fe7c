"""Freeze the latest screen for a test in the people held out, and record the opening."""

import json
import math
from dataclasses import dataclass
from typing import Any, ClassVar

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.study import Study, StudyFolder, parse_study
from reindicate.warehouse.results.checkpoints import NOT_ESTIMATION_SETTINGS
from reindicate.warehouse.results.reading import open_results, result_tables
from reindicate.warehouse.stored import TRIAL_KEY
from reindicate.warehouse.stored.tables import ONE_DRUG

# Where the claims are, as opposed to how they are read.
SOURCE_LOCATION = {"name", "path", "vocabulary", "url_variable", "memory_limit_gb"}
# By this many standard deviations, chance may leave a drug short of users among those held out.
SHORTFALL = 4
MAX_COMBINATIONS = 10_000


class HeldOutStudy(Study):
    """A study whose cohorts are built from the people that it holds out."""

    opens_holdout: ClassVar[bool] = True


@dataclass(frozen=True)
class FrozenScreen:
    study: Study
    """The screen's protocol, with today's settings for where things are and what is published."""
    candidates: pl.DataFrame
    """The trial key, and `screen_risk_difference`."""
    pools: dict[str, set[str]]
    """For each outcome, the ids of the comparator drugs that passed the screen's audit."""
    code_sets: pl.DataFrame
    opening: dict[str, Any]
    """The row of `holdout_openings` that a test would add."""

    def held_out(self) -> HeldOutStudy:
        """Thresholds are lowered, so that every frozen drug and group is in the cohorts again."""
        candidates, share = self.study.candidates, self.study.design.holdout
        expected = candidates.min_users * share / (1 - share)
        limits = {
            "min_users": max(1, int(expected - SHORTFALL * math.sqrt(expected / (1 - share)))),
            "max_combinations": min(4 * candidates.max_combinations, MAX_COMBINATIONS),
        }
        analysis = self.study.analysis
        sections = {
            "candidates": candidates.model_copy(update=limits),
            "outcomes": [
                outcome.model_copy(update={"min_events": 1}) if outcome.is_all else outcome
                for outcome in self.study.outcomes
            ],
            "analysis": analysis.model_copy(update={"propensity": analysis.propensity[:1]}),
        }
        return HeldOutStudy.model_construct(**dict(self.study) | sections)

    def require_same_codes(self, warehouse: DuckDBPyConnection) -> None:
        """The screen's settings name files of codes, which may have been edited since."""
        now = warehouse.sql("from cohorts.code_sets").pl()
        rows = set(now.rows()) ^ set(self.code_sets.select(now.columns).rows())
        if names := sorted({row[now.columns.index("name")] for row in rows}):
            raise ReindicateError(
                f"the codes of {names[0]!r} have changed since the screen, so the holdout was not "
                "opened; restore them, or run `reindicate screen` again"
            )


def freeze_screen(folder: StudyFolder, study: Study) -> FrozenScreen:
    with open_results(folder) as results:
        runs = results.sql("select run_id, kind, study from runs order by run_number").pl()
        screens = runs.filter(kind="screen")
        settings = json.loads(screens["study"][-1]) if screens.height else None
        if not (share := _holdout(settings)):
            raise ReindicateError(
                f"{folder.results}: its latest screen held nobody out; set design.holdout (such as "
                "0.4) in study.yml, and run `reindicate screen`"
            )
        candidates = results.sql(
            f"select {', '.join(TRIAL_KEY)}, adjusted_risk_difference as screen_risk_difference "
            "from latest_effect_estimates where is_candidate order by all"
        ).pl()
        pools = {
            trial[0]: _pool(results, *trial)
            for trial in candidates["outcome", "comparator", "propensity_model"].unique().rows()
        }
        code_sets = results.sql("from latest_code_sets").pl()
        n_published = _last_opening_number(results)

    confirmed = runs.filter(kind="confirm")["study"]
    present = study.model_dump(mode="json")
    assert settings
    opening = {
        "screen_run_id": screens["run_id"][-1],
        "holdout": share,
        "opening_number": max(n_published, len(list(folder.private("openings").iterdir()))) + 1,
        "was_screened": min(remember_holdouts(folder)) < share,
        "changed_since_screen": changed_settings(settings, present),
        "changed_since_last_opening": changed_settings(json.loads(confirmed[-1]), settings)
        if len(confirmed)
        else None,
    }
    source = settings["source"] | {
        key: value for key, value in present["source"].items() if key in SOURCE_LOCATION
    }
    kept = {name: present[name] for name in NOT_ESTIMATION_SETTINGS}
    frozen = parse_study(settings | kept | {"source": source}, "the latest screen")
    return FrozenScreen(frozen, candidates, pools, code_sets, opening)


def count_opening(folder: StudyFolder, run_id: str) -> None:
    """Also outside the results, so that removing a run does not close the holdout again."""
    (folder.private("openings") / run_id).touch()


def remember_holdouts(folder: StudyFolder) -> list[float]:
    """The shares that screens have held out. They are kept when those screens are removed."""
    markers = folder.private("holdouts")
    with open_results(folder) as results:
        screens = results.sql(
            "select study from runs where kind in ('screen', ?)", params=[ONE_DRUG]
        )
        for (settings,) in screens.fetchall():
            (markers / str(_holdout(json.loads(settings)))).touch()
    return [float(marker.name) for marker in markers.glob("[0-9]*")]


def changed_settings(before: dict[str, Any], after: dict[str, Any]) -> str | None:
    """The settings of the protocol in which two studies differ."""
    changed = []
    for name in sorted((before.keys() & after.keys()) - NOT_ESTIMATION_SETTINGS):
        old, new = before[name], after[name]
        if isinstance(old, dict) and isinstance(new, dict):
            keys = (old.keys() & new.keys()) - (SOURCE_LOCATION if name == "source" else set())
            changed += [f"{name}.{key}" for key in sorted(keys) if old[key] != new[key]]
        elif old != new:
            changed.append(name)
    return ", ".join(changed) or None


def _holdout(settings: dict[str, Any] | None) -> float:
    return settings["design"].get("holdout", 0) if settings else 0


def _pool(results: DuckDBPyConnection, outcome: str, comparator: str, model: str) -> set[str]:
    drugs = results.sql(
        """
        select comparator_drug_id from latest_comparator_drugs where comparator = $comparator
        except
        select drug_id from latest_comparator_audit
        where $comparator = 'pooled' and outcome = $outcome and propensity_model = $model
        """,
        params={"outcome": outcome, "comparator": comparator, "model": model},
    )
    return {drug for (drug,) in drugs.fetchall()}


def _last_opening_number(results: DuckDBPyConnection) -> int:
    if "holdout_openings" not in result_tables(results):
        return 0
    numbers = results.sql("select coalesce(max(opening_number), 0) from holdout_openings")
    return int(numbers.fetchall()[0][0])
