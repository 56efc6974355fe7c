"""Ways of working out a hidden count, tried on published files.

Each solver returns the counts that fit what it reads. It must find the count in a file where
nothing is hidden or rounded, and must be left with several under the default settings.
"""

import math
import random
from itertools import product

import polars as pl
import pytest

from reindicate.report.terminal.cohorts import feasibility_table
from reindicate.study import parse_study
from reindicate.warehouse.results import disclosed
from reindicate.warehouse.stored import result_frame
from tests.results.made_up import arms, new_study, query, store, trial

SMALL = range(1, 11)
Z = 1.959964
# The hidden count, and the count beside it, at every offset from a multiple of five.
CASES = list(product(SMALL, [*range(11, 16), *range(70, 75)]))


def wilson(events, n):
    centre, spread = events + Z**2 / 2, Z * math.sqrt(events * (1 - events / n) + Z**2 / 4)
    return (centre - spread) / (n + Z**2), (centre + spread) / (n + Z**2)


def newcombe(events, n, comparator_events, n_comparators):
    risk, other = events / n, comparator_events / n_comparators
    (low, high), (other_low, other_high) = (
        wilson(events, n),
        wilson(comparator_events, n_comparators),
    )
    return {
        "risk_difference": risk - other,
        "standard_error": math.sqrt(risk * (1 - risk) / n + other * (1 - other) / n_comparators),
        "ci_lower": risk - other - math.hypot(risk - low, other_high - other),
        "ci_upper": risk - other + math.hypot(high - risk, other - other_low),
    }


def rare_outcomes():
    rng = random.Random(0)
    return [
        (rng.choice(SMALL), rng.randint(200, 2000), rng.randint(40, 400), rng.randint(2000, 9000))
        for _ in range(300)
    ]


def flag(drug, name, n_with, n):
    mean, other = n_with / n, 0.3
    smd = (mean - other) / math.sqrt((mean * (1 - mean) + other * (1 - other)) / 2)
    counts = {"n_with_users": n_with, "n_with_comparators": 900}
    means = {"mean_users": mean, "weighted_mean_users": mean, "mean_comparators": other}
    return trial(drug, covariate=name, domain="diagnosis", smd_before=smd, **counts, **means)


def tables(extra_users):
    """One run. A second run has the hidden count as extra users."""
    names = "effect_estimates secondary_estimates risk_curves covariate_balance attrition"
    rows = {name: [] for name in [*names.split(), "cohort_characteristics"]}
    for number, (events, n, comparator_events, n_comparators) in enumerate(rare_outcomes()):
        counts = arms(n, events, n_comparators, comparator_events)
        figures = newcombe(events, n, comparator_events, n_comparators)
        rows["effect_estimates"].append(trial(f"rare {number}", **counts | figures))
    for hidden, rest in CASES:
        drug, total = f"{hidden} and {rest}", hidden + rest
        n = 200 + rest
        rows["effect_estimates"] += [
            trial(drug, **arms(n, total + 20)),
            trial(drug, outcome="total", **arms(total, 0)),
            trial(drug, outcome="rest", **arms(1000, 100, rest, 0)),
            trial(drug, outcome="rerun", **arms(rest + hidden * extra_users, 0)),
        ]
        lagged = {"n_users": n - rest, "events_users": hidden + 20}
        rows["secondary_estimates"].append(trial(drug, analysis="lagged", **lagged))
        point = {"arm": "users", "day": 92, "n_events": total, "risk": total / n}
        rows["risk_curves"].append(trial(drug, **point))
        rows["covariate_balance"] += [flag(drug, "180", total, n), flag(drug, "30", rest, n)]
        rows["attrition"] += [
            {"unit": "people", "rule": drug, "step": 1, "n_remaining": total + 101},
            {
                "unit": "people",
                "rule": drug,
                "step": 2,
                "n_remaining": rest + 101,
                "n_lost": hidden,
            },
        ]
        rows["cohort_characteristics"] += [
            {"panel": drug, "bin_lower": lower, "n_people": n}
            for lower, n in enumerate([rest, 101])
        ]
    return rows


class Reader:
    """Someone who has the file, and knows the rules by which it was made."""

    def __init__(self, folder, settings):
        self.settings = settings
        self.is_exact = settings.min_cell_count <= 1
        names = tables(0)
        self.latest = {name: query(folder, f"from latest_{name}") for name in names}
        self.earlier = query(folder, "from effect_estimates except from latest_effect_estimates")

    def row(self, table, **key):
        [row] = self.latest[table].filter(**key).to_dicts()
        return row

    def could_be(self, published):
        if self.is_exact:
            return {published}
        if published is None:
            return set(SMALL)
        return set(range(11 if published == 15 else published - 2, published + 3))

    def difference(self, total, *parts):
        left = self.could_be(total)
        for part in parts:
            left = {a - b for a in left for b in self.could_be(part)}
        return left


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    """The same two runs, published with nothing hidden and then under the default settings."""
    folder, readers = new_study(tmp_path_factory.mktemp("derivations")), []
    store(folder, 1, effect_estimates=tables(0)["effect_estimates"])
    store(folder, 1, **tables(1))
    for min_cell_count in (1, 11):
        store(folder, min_cell_count, kind="literature")
        study = parse_study({"name": "any", "publish": {"min_cell_count": min_cell_count}})
        readers.append(Reader(folder, study.publish))
    return readers


def solve_interval(reader, drug):
    """Never reads the users' events: only what is published beside them."""
    row = reader.row("effect_estimates", drug_id=drug)
    counts = [row[name] for name in ("n_users", "events_comparators", "n_comparators")]
    return {
        events
        for events in SMALL
        for others in product(*map(reader.could_be, counts))
        if all(
            row[name] is None or math.isclose(row[name], value, rel_tol=1e-6)
            for name, value in newcombe(events, *others).items()
        )
    }


def test_an_interval_cannot_be_solved_for_the_events(readers):
    exact, default = readers
    for number, (events, *_) in enumerate(rare_outcomes()):
        assert solve_interval(exact, f"rare {number}") == {events}
    rare = default.latest["effect_estimates"].filter(pl.col("drug_id").str.starts_with("rare"))
    assert rare.select(pl.col(pl.Float64).count()).sum_horizontal().item() == 0
    assert rare["verdict"].count() == 300
    assert solve_interval(default, "rare 0") == set(SMALL)


def another_trials_total(reader, drug):
    total = reader.row("effect_estimates", drug_id=drug, outcome="total")["n_users"]
    rest = reader.row("effect_estimates", drug_id=drug, outcome="rest")["n_comparators"]
    return reader.difference(total, rest)


def the_dry_runs_total(reader, drug):
    total = sum(map(int, drug.split(" and ")))
    sizes = result_frame("feasibility", [{"n_users": total, "has_short_follow_up": False}])
    shown = feasibility_table(disclosed("feasibility", sizes, reader.settings))["Users"].item()
    rest = reader.row("effect_estimates", drug_id=drug, outcome="rest")["n_comparators"]
    return reader.difference(int(shown), rest)


def a_histograms_sum(reader, drug):
    bins = reader.latest["cohort_characteristics"].filter(panel=drug)["n_people"]
    return reader.difference(reader.row("attrition", rule=drug, step=1)["n_remaining"], *bins)


def the_curve_less_the_lag(reader, drug):
    """Events by day 92, less the users whom the lag drops, are the events of days 91 and 92."""
    by_day_92 = reader.row("risk_curves", drug_id=drug)["n_events"]
    n_users = reader.row("effect_estimates", drug_id=drug, outcome="stroke")["n_users"]
    dropped = reader.difference(n_users, reader.row("secondary_estimates", drug_id=drug)["n_users"])
    return {events - lost for events in reader.could_be(by_day_92) for lost in dropped}


def two_windows_of_a_covariate(reader, drug):
    long, short = (
        reader.row("covariate_balance", drug_id=drug, covariate=n) for n in ("180", "30")
    )
    return reader.difference(long["n_with_users"], short["n_with_users"])


def two_runs(reader, drug):
    [before] = reader.earlier.filter(drug_id=drug, outcome="rerun")["n_users"]
    after = reader.row("effect_estimates", drug_id=drug, outcome="rerun")["n_users"]
    return reader.difference(after, before)


@pytest.mark.parametrize(
    "solve",
    [
        another_trials_total,
        the_dry_runs_total,
        a_histograms_sum,
        the_curve_less_the_lag,
        two_windows_of_a_covariate,
        two_runs,
    ],
)
def test_a_difference_of_counts_fixes_no_small_count(readers, solve):
    exact, default = readers
    for hidden, rest in CASES:
        assert solve(exact, f"{hidden} and {rest}") == {hidden}
        assert solve(default, f"{hidden} and {rest}") > {hidden}


def test_shares_and_smds_say_no_more_than_the_rounded_counts(readers):
    """Otherwise they would give back the exact counts that the solvers above lack."""
    default = readers[1]
    for hidden, rest in CASES:
        drug = f"{hidden} and {rest}"
        n = default.row("effect_estimates", drug_id=drug, outcome="stroke")["n_users"]
        point = default.row("risk_curves", drug_id=drug)
        assert point["risk"] == float(f"{point['n_events'] / n:.3g}")
        row = default.row("covariate_balance", drug_id=drug, covariate="180")
        assert row["mean_users"] == float(f"{row['n_with_users'] / n:.3g}")
        assert row["weighted_mean_users"] == row["mean_users"]
        from_mean = flag(drug, "180", row["mean_users"], 1)["smd_before"]
        assert row["smd_before"] == pytest.approx(from_mean, rel=0.005)
