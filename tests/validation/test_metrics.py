import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats

from reindicate.validation.markdown import markdown_tables
from reindicate.validation.metrics import summarise

TRIAL = {
    "scenario": "effects",
    "level": "ingredient",
    "protocol": "new_user",
    "propensity_model": "lstm",
    "seed": 0,
    "status": "ok",
    "risk_difference": 0.0,
    "standard_error": 0.01,
    "direction": None,
    "verdict": "no_clear_effect",
    "rr_ci_lower": 0.8,
    "rr_ci_upper": 1.25,
    "calibrated_ci_lower": 0.9,
    "calibrated_ci_upper": 1.1,
    "late_ci_lower": 0.75,
    "late_ci_upper": 1.3,
    "true_risk_difference": 0.0,
    "true_risk_ratio": 1.0,
    "true_late_hazard_ratio": 1.0,
    "planted_hazard_ratio": 1.0,
}
CANDIDATE = {"risk_difference": -0.04, "direction": "benefit", "verdict": "candidate"}
HARM = {"risk_difference": 0.03, "direction": "harm", "verdict": "harm"}


def summary_of(rows):
    estimate, margin = pl.col("risk_difference"), 1.96 * pl.col("standard_error")
    trials = pl.DataFrame([TRIAL | row for row in rows], schema_overrides={"direction": pl.String})
    return summarise(trials.with_columns(ci_lower=estimate - margin, ci_upper=estimate + margin))


def figures(row):
    return {name: figure["value"] for name, figure in row.items() if isinstance(figure, dict)}


def test_every_figure_on_a_screen_counted_out():
    helpful = {"true_risk_difference": -0.05, "true_risk_ratio": 0.7, "planted_hazard_ratio": 0.6}
    no_interval = dict.fromkeys(name for name in TRIAL if "_ci_" in name)
    row = summary_of(
        [
            CANDIDATE | helpful | {"true_late_hazard_ratio": 0.7},
            CANDIDATE | helpful | {"status": "unbalanced", "verdict": "unreliable"},
            CANDIDATE,
            CANDIDATE | {"true_risk_difference": -0.01},
            HARM,
            no_interval | {"status": "failed", "risk_difference": None, "verdict": "unreliable"},
            {"seed": 1},
        ]
    ).row(0, named=True)
    errors = np.array([0.01, 0.01, -0.04, -0.03, 0.03, 0])
    assert figures(row) == pytest.approx(
        {
            "bias": errors.mean(),
            "rmse": np.sqrt(np.mean(errors**2)),
            "se_over_spread": 0.01 / errors.std(ddof=1),
            "coverage": 3 / 6,
            "calibrated_coverage": 4 / 6,
            "late_coverage": 5 / 6,
            "ok": 5 / 7,
            "false_discovery_rate": (1 / 3 + 0) / 2,
            "unplanted_discovery_rate": (2 / 3 + 0) / 2,
            "false_harm_rate": (1 + 0) / 2,
            "false_findings": 2 / 7,
            "power": 1 / 2,
            "found": 1 / 2,
        }
    )
    assert (row["false_candidates"], row["false_harms"]) == ("2 of 3", "1 of 1")


def test_only_the_right_verdict_finds_an_effect_that_had_the_power():
    # The interval 0.8 to 1.25 has 80% power for ratios beyond 0.727 and 1.376.
    strong = {"planted_hazard_ratio": 1.5, "true_risk_ratio": 1.38}
    row = summary_of(
        [
            strong | HARM,
            strong | CANDIDATE,
            strong | HARM | {"verdict": "doubtful"},
            strong | {"status": "failed", "verdict": "unreliable", "rr_ci_lower": None},
            strong | HARM | {"true_risk_ratio": 1.37},
        ]
    ).row(0, named=True)
    assert row["found_effects"] == "1 of 4"
    assert row["power"]["value"] == 2 / 5


def test_a_trial_without_a_calibrated_interval_is_held_to_its_own():
    plain = {"calibrated_ci_lower": None, "calibrated_ci_upper": None}
    rows = [{}, plain | {"true_risk_ratio": 1.2}, plain | {"true_risk_ratio": 1.3}]
    assert summary_of(rows)["calibrated_coverage"][0]["value"] == 2 / 3


def test_scenarios_are_also_judged_together():
    summary = summary_of([CANDIDATE, {"scenario": "null"}, {"scenario": "null"}])
    assert summary["scenario", "n_data_sets", "n_trials"].rows() == [
        ("effects", 1, 1),
        ("null", 1, 2),
        ("all", 2, 3),
    ]
    assert summary["unplanted_discovery_rate"][-1]["value"] == 1 / 2


def test_intervals_are_clustered_by_data_set():
    rng = np.random.default_rng(0)
    seeds = np.repeat(np.arange(20), 40)
    errors = rng.normal(0, 0.01, 20)[seeds] + rng.normal(0, 0.003, len(seeds))
    row = summary_of(
        {"seed": seed, "risk_difference": error}
        for seed, error in zip(seeds.tolist(), errors.tolist(), strict=True)
    ).row(0, named=True)
    fit = sm.OLS(errors, np.ones(len(errors))).fit(
        cov_type="cluster", cov_kwds={"groups": seeds}, use_t=True
    )
    assert [row["bias"]["lower"], row["bias"]["upper"]] == pytest.approx(fit.conf_int()[0])
    n_covered = round(row["coverage"]["value"] * 800)
    as_if_independent = stats.binomtest(n_covered, 800).proportion_ci()
    assert row["coverage"]["lower"] < as_if_independent.low - 0.02


def test_no_false_discovery_in_ten_data_sets_is_not_proof_of_none():
    summary = summary_of({"seed": seed} for seed in range(10) for _ in range(40))
    exact = stats.binomtest(0, 10).proportion_ci()
    assert summary["false_discovery_rate"][0] == pytest.approx(
        {"value": 0, "lower": 0, "upper": exact.high}
    )
    assert "| 0.0% (0.0% to 30.8%) |" in markdown_tables(summary)


def test_one_data_set_gives_figures_without_intervals():
    table = markdown_tables(summary_of([{"risk_difference": 0.01}, {"risk_difference": 0.03}]))
    assert "| 1 | 2 | +0.0200 | 0.0224 | 0.71 | 50.0% |" in table
