"""Files of stored format 1, cut down to the columns that its migration reads."""

import json

import duckdb
import pytest

from reindicate.warehouse import connect
from reindicate.warehouse.results import open_results
from tests.results.made_up import new_study, query, store

# Run, drug, status, risk difference, q-value, lag challenge and is_candidate; then the verdict.
TRIALS = [
    ("first", "helpful", "ok", -0.05, 0.001, "held", True, "candidate"),
    ("first", "challenged", "ok", -0.05, 0.001, "failed", True, "doubtful"),
    ("first", "harmful", "ok", 0.05, 0.08, None, False, "harm"),
    ("first", "inert", "ok", 0.01, 0.2, None, False, "no_clear_effect"),
    ("first", "unbalanced", "unbalanced", -0.05, 0.001, None, False, "unreliable"),
    ("second", "reproduced", "ok", -0.05, 0.001, "not_challenged", True, "doubtful"),
]
WITHHELD = [
    ("first", "withheld helpful", "ok", None, None, "held", True, "candidate"),
    ("first", "withheld", "ok", None, None, None, False, "unreliable"),
]
VERDICTS = "select drug_id, verdict, is_candidate from effect_estimates where run_id in ?"


def write_tables(connection, schema, trials, runs=("first", "second")):
    connection.execute(f"""
        create schema if not exists {schema};
        create table {schema}.stored_format as select 1 as version;
        create table {schema}.runs (
            run_id varchar, run_number bigint, study varchar, kind varchar default 'screen',
            study_name varchar default 'old', min_cell_count bigint default 11
        );
        create table {schema}.effect_estimates (
            run_id varchar, drug_id varchar, status varchar, risk_difference double, q_value double,
            lag_challenge varchar, is_candidate boolean, level varchar default 'ingredient',
            drug_name varchar default 'a drug', outcome varchar default 'stroke',
            comparator varchar default 'pooled', propensity_model varchar default 'lstm',
            is_primary boolean default true, n_users bigint default 1002,
            events_users bigint default 103, n_comparators bigint default 3001,
            events_comparators bigint default 449
        )
    """)
    for run in runs:
        study = {
            "disease": {"name": "gout"},
            "design": {
                "protocol": "new_user" if run == "first" else "liu2021",
                "follow_up_days": 90,
            },
            "analysis": {"fdr": 0.1},
        }
        connection.execute(
            f"insert into {schema}.runs (run_id, run_number, study) values (?, ?, ?)",
            [run, 1 if run == "first" else 2, json.dumps(study)],
        )
    connection.executemany(
        f"insert into {schema}.effect_estimates (run_id, drug_id, status, risk_difference, "
        "q_value, lag_challenge, is_candidate) values (?, ?, ?, ?, ?, ?, ?)",
        [trial[:-1] for trial in trials if trial[0] in runs],
    )


def expected(trials):
    return {(drug, verdict, verdict == "candidate") for _, drug, *_, verdict in trials}


@pytest.fixture
def old(tmp_path):
    folder = new_study(tmp_path)
    with duckdb.connect(folder.results) as results:
        write_tables(results, "main", TRIALS + WITHHELD)
        results.execute("""
            alter table runs add is_latest boolean;
            update runs set is_latest = run_id = 'second';
            create table candidates as
            select * exclude (status, lag_challenge, is_candidate, is_primary)
            from effect_estimates where is_candidate
        """)
    return folder


def test_a_results_file_is_read_with_verdicts_and_left_as_it_is(old):
    before = old.results.read_bytes()
    with open_results(old) as results:
        verdicts = results.sql(VERDICTS, params=[["first", "second"]]).fetchall()
        candidates = results.sql("select drug_id from candidates order by all").fetchall()
        described = results.sql("select database, disease, follow_up_days from latest_runs")
        assert described.fetchall() == [("old", "gout", 90)]
    assert set(verdicts) == expected(TRIALS + WITHHELD)
    assert candidates == [("helpful",), ("withheld helpful",)]
    assert old.results.read_bytes() == before


@pytest.mark.parametrize("has_warehouse", [True, False])
def test_the_next_run_publishes_the_old_ones_with_verdicts(old, has_warehouse):
    if has_warehouse:
        with connect(old) as warehouse:
            write_tables(warehouse, "estimates", TRIALS + WITHHELD)
            write_tables(warehouse, "restored", TRIALS + WITHHELD, runs=["first"])
    store(old)
    verdicts = query(old, VERDICTS, ["first", "second"]).rows()
    assert sorted(verdicts) == sorted(expected(TRIALS + WITHHELD))
    described = query(
        old, "select distinct database, disease, follow_up_days from effect_estimates"
    )
    assert described.rows() == [("old", "gout", 90)]
    assert query(old, "select run_number from latest_runs").item() == 3
