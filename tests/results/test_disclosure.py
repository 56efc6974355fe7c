"""No published count is small or unrounded, in any table or run."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from reindicate.propensity import fit_models
from reindicate.protocols import estimate_study
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.study import load_study, parse_study
from reindicate.warehouse import connect
from reindicate.warehouse.results import open_results, publish, save_run, start_run, with_verdicts
from reindicate.warehouse.results.reading import result_tables
from reindicate.warehouse.stored import TRIAL_KEY
from reindicate.warehouse.stored.schema import published_models, source_tables
from tests.paper.conftest import changed
from tests.results.made_up import arms, query, store, trial
from tests.results.studies import own_copy

NOT_ABOUT_PEOPLE = {"runs", "offlabel_ablation"}
# Told by name, and so independently of the rules in the YAML.
COUNTS_PEOPLE = (
    "^(n|n_(users|comparators|with|at_risk|events|people|rows|eligible|remaining|lost).*"
    "|events_.*|effective_.*)$"
)
# Each study's threshold and rounding.
SETTINGS = [(11, 5), (1, 5), (6, 10), (20, 5), (11, 7)]


def test_every_whole_number_about_people_has_a_rule():
    lacking = [
        f"{table}.{name}"
        for (schema, table), columns in source_tables().items()
        if schema in ("estimates", "dry_run") and table not in NOT_ABOUT_PEOPLE
        if schema == "dry_run"
        or published_models()[table]["config"]["tags"] not in (["literature"], ["preclinical"])
        for name, column in columns.items()
        if column["data_type"] in ("bigint", "integer") and "name" in column
        if not column.get("meta", {}).keys() & {"count", "exact"}
    ]
    assert lacking == []


def small_study(cohorts, seed):
    """The same people with new outcomes, from rare to common, which one drug's users escape."""
    rng = np.random.default_rng(seed)
    risk = [0.3, 0.05, 0.5, 0.15, 0.9][seed] * np.where(cohorts.exposure == 0, 0.2, 1)
    days = np.ceil(rng.random(len(risk)) * cohorts.follow_up_days) * (rng.random(len(risk)) < risk)
    event_day = np.where(cohorts.event_day < 0, -1, days[:, None]).astype(cohorts.event_day.dtype)
    return replace(cohorts, event_day=event_day)


@pytest.fixture(scope="module")
def studies(first_screen, tmp_path_factory):
    """A folder with a real screen and five more, and the exact verdicts of those five."""
    folder = own_copy(first_screen[0], tmp_path_factory.mktemp("disclosure"))
    study = changed(load_study(folder.study_file), analysis={"propensity": ["logistic"]})
    with connect(folder) as connection:
        cohorts = load_cohorts(connection)
    fitted, exact = fit_models(cohorts, study), {}
    for seed, (threshold, round_to) in enumerate(SETTINGS):
        own = changed(study, publish={"min_cell_count": threshold, "round_to": round_to})
        frames = estimate_study(small_study(cohorts, seed), fitted, own)
        with start_run(folder, own, "screen") as run:
            save_run(run, frames, {})
        exact[run.run_id] = with_verdicts(frames, own)
    publish(folder, study)
    return folder, exact


def test_no_count_is_small_or_unrounded_and_no_figure_has_many_digits(studies):
    n_counts = n_hidden = 0
    with open_results(studies[0]) as results:
        limits = results.sql("select run_id, min_cell_count, round_to from runs").pl()
        tables = {
            name: results.table(name).pl().join(limits, "run_id")
            for name, table in result_tables(results).items()
            if table.has_runs and name != "runs"
        }
    tables["attrition"] = tables["attrition"].filter(pl.col("unit") != "drugs")
    for name in tables.keys() & {"covariate_balance", "full_covariate_balance"}:
        is_year = pl.col("covariate") == "Calendar year"
        years = tables[name].filter(is_year)["mean_users"].drop_nulls()
        assert all(round(year, 1) == year for year in years)
        tables[name] = tables[name].filter(~is_year)
    for name, rows in tables.items():
        for column in rows.select(pl.col(COUNTS_PEOPLE)).columns:
            count = pl.col(column)
            is_small = count.is_between(0, "min_cell_count", closed="none")
            assert rows.filter(is_small | (count % pl.col("round_to") != 0)).is_empty(), name
            n_counts, n_hidden = (
                n_counts + rows[column].count(),
                n_hidden + rows[column].null_count(),
            )
        if name != "effect_summary":
            for column in rows.select(pl.col(pl.Float64).exclude(COUNTS_PEOPLE)):
                assert all(float(f"{v:.3g}") == v for v in column.drop_nulls()), (name, column.name)
    assert sorted(limits.drop("run_id").rows()) == [
        (11, 5), (11, 5), (11, 5), (11, 7), (11, 10), (20, 5)
    ]  # fmt: skip
    assert min(n_counts, n_hidden) > 1000


def test_rounding_changes_no_verdict_and_loses_no_row(studies):
    folder, exact = studies
    columns = [*TRIAL_KEY, "verdict", "verdict_reason", "is_candidate"]
    for run_id, estimates in exact.items():
        published = query(folder, "from effect_estimates where run_id = ?", run_id)
        assert sorted(published[columns].rows()) == sorted(estimates[columns].rows())
    assert pl.concat(exact.values())["verdict"].n_unique() >= 3


def test_a_count_of_index_dates_is_judged_by_the_people_behind_it(studies, published):
    stored = pl.concat(studies[1].values())
    assert (stored["events_comparators_people"] < stored["events_comparators"]).any()
    few, enough = ({"events_comparators_people": people} for people in (10, 11))
    counts = arms(events_comparators=14)
    store(published, effect_estimates=[trial("a", **counts, **few), trial("b", **counts, **enough)])
    shown = "select events_comparators, risk_ratio from latest_effect_estimates order by drug_id"
    assert query(published, shown).rows() == [(None, None), (15, 0.25)]


def test_a_mean_that_rests_on_a_few_people_is_hidden(published):
    name = {"covariate": "Inpatient days in baseline (log)", "domain": "person"}
    means = {"one day": np.log(2) / 1000, "none": 0.0, "many": 0.2}
    store(
        published,
        effect_estimates=[trial(drug, **arms()) for drug in means],
        covariate_balance=[
            trial(drug, **name, mean_users=mean, mean_comparators=0.3, smd_before=0.5)
            for drug, mean in means.items()
        ],
    )
    shown = "select mean_users, smd_before from latest_covariate_balance order by drug_id"
    assert query(published, shown).rows() == [(0.2, 0.5), (0, 0.5), (None, None)]


def test_a_run_meets_the_stricter_settings(published):
    def users_and_events(run_id):
        shown = "select n_users, events_users from effect_estimates where run_id = ? order by all"
        return query(published, shown, run_id).rows()

    rows = [trial(str(n), **arms(1003, n)) for n in (0, 3, 12, 18, 998)]
    unhidden = store(published, 1, effect_estimates=rows)
    assert users_and_events(unhidden) == [(1003, n) for n in (0, 3, 12, 18, 998)]
    store(published)
    assert users_and_events(unhidden) == [(1005, n) for n in (0, 15, 20, None, None)]
    published.warehouse.unlink()
    store(published, 16, round_to=10)
    assert users_and_events(unhidden) == [(1010, n) for n in (0, 20, None, None, None)]
    store(published, 1)
    assert users_and_events(unhidden) == [(1005, n) for n in (0, 15, 20, None, None)]


def test_published_runs_outlive_the_warehouse_unchanged(studies, tmp_path):
    def everything(folder):
        with open_results(folder) as results:
            return {name: results.table(name).pl() for name in result_tables(results)}

    folder = own_copy(studies[0], tmp_path)
    before = everything(folder)
    folder.warehouse.unlink()
    publish(folder, parse_study({"name": "any"}))
    after = everything(folder)
    kept = [name for name, rows in before.items() if "run_id" in rows.columns]
    assert [name for name in kept if not after[name].equals(before[name])] == []


def test_a_rare_code_or_free_text_is_not_named(published):
    rows = [
        ("mapped", "96% of codes", 72, None, 70),
        ("unmapped", None, 3, None, None),
        ("unmapped_code", "00002-1433-80", 52, "00002-1433-80", 50),
        ("unmapped_code", "00002143301", 2, None, None),
        ("unmapped_code", "SEE NOTE ON J SMITH", 41, None, 40),
    ]
    measures = [
        {"source_table": "drugs", "measure": measure, "detail": detail, "n_rows": n}
        for measure, detail, n, *_ in rows
    ]
    store(published, data_quality=measures)
    shown = query(published, "select measure, detail, n_rows from latest_data_quality")
    assert set(shown.rows()) == {(measure, detail, n) for measure, _, _, detail, n in rows}
