"""The statements kept from a dbt run build what dbt itself builds."""

import shutil

import pytest

from reindicate.errors import ReindicateError
from reindicate.study import load_study
from reindicate.warehouse import connect, current_build, dbt_runs, recordings, run_dbt
from tests.sources.deliveries import rows
from tests.sources.test_invariance import EVERY_KIND_OF_TRIAL, example_study

CATALOGUE = """
    select columns.schema_name, table_name, column_name, data_type, columns.comment,
        views.sql, views.comment
    from duckdb_columns() as columns
    left join duckdb_views() as views on view_oid = table_oid
    where not columns.internal
"""
MODEL_TABLES = """
    select schema_name || '.' || table_name from duckdb_tables()
    where schema_name not in ('raw', 'study')
"""


@pytest.fixture(scope="module")
def recorded_cache(tmp_path_factory):
    """An empty cache that dbt itself then fills, and the study that it built."""
    cache, root = tmp_path_factory.mktemp("cache"), tmp_path_factory.mktemp("recorded")
    folder = example_study(root, **EVERY_KIND_OF_TRIAL)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        run_dbt(folder)
    return cache, folder


@pytest.fixture
def cache(recorded_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(recorded_cache[0], tmp_path / "cache")


@pytest.fixture
def without_dbt(monkeypatch):
    monkeypatch.setattr(dbt_runs, "_invoke_dbt", lambda *_: pytest.fail("ran dbt"))


def contents(folder):
    with connect(folder) as connection:
        assert current_build(connection)
        queries = [f"from {name}" for (name,) in connection.sql(MODEL_TABLES).fetchall()]
        return {
            query: sorted(connection.sql(query).fetchall(), key=repr)
            for query in [CATALOGUE, *queries]
        }


def test_a_recording_builds_the_same_tables_views_and_comments(
    recorded_cache, cache, without_dbt, tmp_path
):
    folder = example_study(tmp_path, **EVERY_KIND_OF_TRIAL)
    with connect(folder) as connection:
        # As a release with other materializations might have left them.
        connection.execute(
            "create schema cohorts; create view cohorts.index_dates as select 1; "
            "create schema marts; create table marts.runs as select 1"
        )
    run_dbt(folder)
    expected, found = contents(recorded_cache[1]), contents(folder)
    assert expected["from cohorts.index_dates"]
    assert found.keys() == expected.keys()
    for query in expected:
        assert found[query] == expected[query], query


def test_a_recording_follows_each_studys_settings_and_holds_none(
    recorded_cache, cache, without_dbt, tmp_path
):
    folder = example_study(tmp_path, candidates={"only": ["no such drug"]})
    with pytest.raises(ReindicateError, match=r"^study.yml: .*no such drug"):
        run_dbt(folder)
    assert rows(folder, "select is_complete from raw.build") == [(False,)]
    [recording] = cache.rglob("*.json")
    assert str(recorded_cache[1].root) not in recording.read_text()
    assert "X01AA" not in recording.read_text()
    assert [each.stat().st_mode & 0o077 for each in recording.parents[:3]] == [0, 0, 0]


def test_a_recording_serves_only_its_models_selection_and_options(cache, monkeypatch):
    assert recordings.Recording([]).load()
    assert recordings.Recording(["+person"]).load() is None
    with monkeypatch.context() as patch:
        patch.setenv("DBT_EMPTY", "true")
        assert recordings.Recording([]).load() is None
    with monkeypatch.context() as patch:
        patch.setattr(recordings, "version", lambda package: "99")
        assert recordings.Recording([]).load() is None
    with monkeypatch.context() as patch:
        patch.setattr(recordings, "models_fingerprint", lambda package: "edited")
        assert recordings.Recording([]).load() is None
    [recording] = cache.rglob("*.json")
    recording.write_bytes(recording.read_bytes()[:5000])
    assert recordings.Recording([]).load() is None


def test_a_study_with_its_own_models_always_runs_dbt(cache, tmp_path, monkeypatch):
    commands = []
    monkeypatch.setattr(dbt_runs, "_invoke_dbt", lambda *given: commands.append(given[2]))
    folder = example_study(tmp_path, source={"format": "custom", "path": "examples/claims"})
    with connect(folder) as connection:
        dbt_runs.build_models(connection, folder, load_study(folder.study_file), [])
    assert commands == ["run"]
