"""The newest screen, arranged by trial."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.addresses import address, distinct_names
from reindicate.report.formats import Row
from reindicate.report.pairs import shown_in_full
from reindicate.report.published import Published
from reindicate.report.verdict import Verdict, belief
from reindicate.warehouse.stored import DRUG_KEY, TRIAL_KEY

# The tables that describe one trial, and the order of their rows.
_DETAILS = {
    "trial_diagnostics": (),
    "covariate_balance": ("covariate",),
    "risk_curves": ("day",),
    "propensity_distribution": ("bin_lower",),
    "roc_curves": ("false_positive_rate", "true_positive_rate"),
    "secondary_estimates": ("analysis",),
    "effects_over_time": ("first_day",),
    "subgroup_estimates": ("dimension", "subgroup"),
    "negative_control_estimates": ("negative_control",),
    "comparator_pools": ("comparator_drug_name",),
    "redraw_estimates": ("redraw",),
    "best_balanced_covariates": ("position",),
}

_COMPARATORS = {
    "pooled": "other drugs",
    "same_class": "another drug of its class",
    "named": "a named comparator",
}
_FINDINGS: dict[str | None, str] = {
    "already_indicated": "Already indicated for this disease.",
    "indicated_for_outcome": "Already indicated for this outcome.",
    "known_off_label": "Already used off label for this disease.",
    "repurposing_candidate": "Not listed for this disease: a new use.",
}


@dataclass(frozen=True, eq=False)
class Trial:
    anchor: str
    estimate: Row
    verdict: Verdict
    details: dict[str, list[Row]]
    belief: str
    harms: list[str]
    """The outcomes of which this drug's users had a higher risk."""

    def __getitem__(self, column: str) -> Any:
        return self.estimate[column]

    @property
    def drug(self) -> tuple[str, ...]:
        return tuple(self[column] for column in DRUG_KEY)

    @property
    def name(self) -> str:
        return self["drug_name"] or self["drug_id"]

    @property
    def diagnostics(self) -> Row:
        return _diagnostics(self.details)

    @property
    def headline(self) -> Row:
        return formats.headline(self.estimate)

    @property
    def is_sound(self) -> bool:
        """Only such estimates are drawn beside others, where a reader would compare them."""
        return self["status"] == "ok" and self["risk_difference"] is not None

    @property
    def analysis(self) -> str:
        return f"vs {formats.label(self['comparator'])}, {formats.label(self['propensity_model'])}"

    @property
    def badge(self) -> Markup:
        return blocks.element(
            "span", self.verdict.value, style=f"badge {self.verdict.name.lower()}"
        )

    @property
    def link(self) -> Markup:
        return blocks.link(self.anchor, self.name)

    @property
    def row(self) -> Row:
        """For a table's columns."""
        return {**self.headline, "trial": self}


class Screen:
    def __init__(self, published: Published) -> None:
        self.published = published
        self.run = published.runs["screen"]
        self.study: Row = self.run["study"]
        self.fdr: float = self.study["analysis"]["fdr"]
        self.is_simulated: bool = self.run["is_simulated"]
        self.rules: dict[str, bool] = json.loads(self.run["cohort_rules"])
        self.has_redraws = not published.frame("redraw_estimates").is_empty()
        self.follow_up = formats.duration(self.run["follow_up_days"])
        estimates = published.frame("effect_estimates")
        self.has_all_outcomes = estimates["is_first_pass"].any()
        self.pairs = estimates.filter("is_primary")
        """Every primary trial. Under `outcomes: all`, only some are among `trials`."""
        self.estimates = shown_in_full(estimates) if self.has_all_outcomes else estimates
        self.trials = sorted(self._read_trials(), key=_listing_order)
        named = [] if self.has_all_outcomes else self.study["outcomes"]
        names = [outcome["name"] for outcome in named]
        self.outcomes: list[str] = list(dict.fromkeys(names + [t["outcome"] for t in self.trials]))
        self.primary = [trial for trial in self.trials if trial["is_primary"]]
        self.benefits = [trial for trial in self.primary if trial["direction"] == "benefit"]
        self.by_drug: dict[tuple[str, ...], list[Trial]] = defaultdict(list)
        for trial in self.trials:
            self.by_drug[trial.drug].append(trial)
        self.left_out = published.grouped(
            "comparator_audit", ("outcome", "propensity_model"), "reason", "drug_name"
        )
        self.members = published.grouped("drug_members", DRUG_KEY, "ingredient_name")
        self._findings: dict[tuple[str, ...], Any] = {
            (row["disease"], row["level"], row["drug_id"]): row["finding"]
            for row in published.rows("candidate_evidence")
        }
        self._primary = {(t["level"], t["drug_id"], t["outcome"]): t for t in self.primary}
        # The newest confirmation may be of an earlier screen.
        self.opening: Row | None = next(
            (
                row
                for row in published.rows("holdout_openings")
                if row["screen_run_id"] == self.run["run_id"]
            ),
            None,
        )
        self.confirmations: dict[Trial, Row] = {
            self._primary[row["level"], row["drug_id"], row["outcome"]]: row
            for row in (published.rows("confirmations") if self.opening else [])
        }

    def primary_trial(self, level: str, drug_id: str, outcome: str) -> Trial | None:
        return self._primary.get((level, drug_id, outcome))

    def sound_trials(self, outcome: str) -> list[Trial]:
        """The primary trials of an outcome whose estimates can be compared."""
        return [trial for trial in self.primary if trial["outcome"] == outcome and trial.is_sound]

    @property
    def held_out_in_words(self) -> str:
        share = self.study["design"].get("holdout")
        return f"The {share:.0%} of people who are held out are not counted." if share else ""

    def risks_in_words(self, trial: Trial) -> str:
        if trial["risk_users"] is None or trial["risk_comparators"] is None:
            return ""
        return (
            f"Risk of {trial['outcome']} over {self.follow_up}: "
            f"{formats.percent(trial['risk_users'])} in users, against "
            f"{formats.percent(trial['risk_comparators'])} in similar people who started "
            f"{_COMPARATORS[trial['comparator']]}."
        )

    def label_sentence(self, trial: Trial) -> str:
        """Whether a hit is news, where an indication table was given."""
        disease = self.run["disease"] or "everyone"
        # In a prevention study each outcome is a disease of its own.
        disease = trial["outcome"] if disease.lower() == "everyone" else disease
        return _FINDINGS.get(self._findings.get((disease, trial["level"], trial["drug_id"])), "")

    def _read_trials(self) -> list[Trial]:
        details = {
            name: self.published.grouped(name, TRIAL_KEY, *order, only=self.estimates)
            for name, order in _DETAILS.items()
        }
        estimates = self.estimates.sort(TRIAL_KEY, nulls_last=True).to_dicts()
        harms: dict[str, list[str]] = defaultdict(list)
        raised = self.pairs.filter(direction="harm").select("drug_id", "outcome")
        for drug_id, outcome in raised.sort("outcome").rows():
            harms[drug_id].append(outcome)
        trials = []
        names = distinct_names(
            {
                (r["level"], r["drug_id"]): (r["drug_name"] or r["drug_id"], r["drug_id"])
                for r in estimates
            }
        )
        for row in estimates:
            key = tuple(row[column] for column in TRIAL_KEY)
            own = {name: groups.get(key, []) for name, groups in details.items()}
            words = belief(row, _diagnostics(own), harms[row["drug_id"]])
            analysis = (row[column] for column in ("outcome", "comparator", "propensity_model"))
            anchor = address("trial", names[row["level"], row["drug_id"]], *analysis)
            trials.append(Trial(anchor, row, Verdict.of(row), own, words, harms[row["drug_id"]]))
        return trials


def _diagnostics(details: dict[str, list[Row]]) -> Row:
    return next(iter(details["trial_diagnostics"]), defaultdict(lambda: None))


def strongest(trials: list[Trial], limit: int) -> list[Trial]:
    """Candidates and then the smallest q-values, listed from the most helpful drug down."""
    chosen = sorted(
        trials, key=lambda t: (not t["is_candidate"], t["q_value"] or 0, t["p_value"] or 0)
    )
    return sorted(chosen[:limit], key=lambda trial: trial.headline["risk_difference"])


def _listing_order(trial: Trial) -> tuple[bool, int, float]:
    size = trial.headline["risk_difference"] if trial.is_sound else 0
    return not trial["is_primary"], trial.verdict.rank, size
