"""A cluster gives what one process gives."""

import shutil

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder
from tests.results.made_up import query
from tests.results.studies import edit_study, screen

EVERYTHING = {
    "candidates": {
        "levels": ["ingredient", "class", "combination"],
        "min_users": 60,
        "max_combinations": 2,
    },
    "comparator": {"strategies": ["pooled", "same_class"]},
}


def add_dirt(claims):
    """Reversed fills, and fills of nobody and of strangers."""
    path = sorted(claims.rglob("drug*.csv"))[2]
    fills = pl.read_csv(path, infer_schema=False)
    some = fills.gather_every(20)
    dirt = [
        some.with_columns(DAYSUPP="-" + pl.col("DAYSUPP")),
        *(some.with_columns(ENROLID=pl.lit(who, pl.String)) for who in (None, "-7", "9" * 15)),
    ]
    pl.concat([fills, *dirt]).write_csv(path)


def copy_of(folder, root):
    return StudyFolder.of(shutil.copytree(folder.root, root))


def warehouse_tables(folder):
    with duckdb.connect(folder.warehouse, read_only=True) as warehouse:
        names = warehouse.sql(
            "select schema_name || '.' || table_name from duckdb_tables() "
            "where schema_name in ('cleaning', 'omop', 'quality', 'cohorts')"
        ).fetchall()
        return {name: warehouse.sql(f"from {name} order by all").pl() for (name,) in names}


def assert_same_cohorts(folder, other):
    expected, found = warehouse_tables(folder), warehouse_tables(other)
    assert expected.keys() == found.keys()
    for name in expected:
        assert expected[name].schema == found[name].schema, name
        assert expected[name].equals(found[name]), name
    for name in ("cohorts.trial_members", "cleaning.reversed_fills"):
        assert len(expected[name]) > 50, name


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = Settings(people=1200, drugs=8, negative_controls=2, rare_codes=20, effects=True)
    folder = simulate(tmp_path_factory.mktemp("simulated"), settings)
    add_dirt(folder.root / "claims")
    edit_study(folder, **EVERYTHING)
    return folder


def test_two_workers_give_the_same_screen_though_workers_are_killed(study, scheduler, tmp_path):
    alone = copy_of(study, tmp_path / "alone")
    spread = copy_of(study, tmp_path / "Sjögren's [study] year=1")
    edit_study(spread, execution={"dask": scheduler.address})
    assert screen(alone).status == 0
    with scheduler.killing_a_worker_during("read_file", "train") as missed:
        outcome = screen(spread)
    assert (outcome.status, missed) == (0, []), outcome.errors

    assert {"read_file", "train", "score", "run_trial"} <= scheduler.tasks_done().keys()
    assert_same_cohorts(alone, spread)
    for table in ("effect_estimates", "secondary_estimates", "covariate_balance"):
        expected, found = (
            query(folder, f"select * exclude (run_id) from latest_{table} order by all")
            for folder in (alone, spread)
        )
        assert len(expected) > 10
        assert_frame_equal(found, expected, rel_tol=1e-4, abs_tol=1e-6)
    assert not (spread.root / ".reindicate" / "cluster").exists()
