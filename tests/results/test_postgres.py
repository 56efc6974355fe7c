"""Publishing to a real PostgreSQL server, which these tests start."""

import threading

import pytest
from adbc_driver_postgresql import dbapi

from reindicate.errors import ReindicateError
from reindicate.study.publish import Postgres
from reindicate.warehouse.results.postgres import publish_postgres
from reindicate_flows.cli import main
from tests.postgres_server import PASSWORD, running_postgres
from tests.results.made_up import AWKWARD_NAMES, arms, query, store, trial

VARIABLE = "REINDICATE_POSTGRES_URL"


@pytest.fixture(scope="module")
def url():
    with running_postgres() as url:
        yield url


@pytest.fixture
def ask(url, monkeypatch):
    monkeypatch.setenv(VARIABLE, url)
    with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:

        def ask(sql):
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else None

        yield ask


def trials_with_curves(drugs):
    return {
        "effect_estimates": [trial(str(drug), **arms()) for drug in drugs],
        "risk_curves": [trial(str(drug), arm="users", day=0) for drug in drugs],
    }


def test_the_tables_arrive_once_with_their_comments_and_names_as_text(published, ask):
    settings = """name: made up\npublish: {postgres: {schema_name: 'My "study"'}}"""
    published.study_file.write_text(settings)
    for _ in range(2):
        assert main(["export", str(published.study_file), "--postgres"]) == 0
    ask('set search_path to "My ""study"""')
    assert set(ask("select * from effect_estimates")) == set(
        query(published, "from effect_estimates").rows()
    )
    latest = ask("select drug_name from latest_effect_estimates")
    assert sorted(latest) == sorted((name,) for name in AWKWARD_NAMES)
    assert "run" in ask("select col_description('effect_estimates'::regclass, 1)")[0][0]


def test_a_reader_never_sees_half_a_run(published, ask):
    target = Postgres(schema_name="watched")
    publish_postgres(published, target)
    ask("create view watched.a_colleagues_view as select * from watched.effect_estimates")
    store(published, **trials_with_curves(range(500)))
    counts = """select (select count(*) from watched.runs),
        (select count(*) from watched.latest_effect_estimates),
        (select count(*) from watched.risk_curves)"""
    seen = set(ask(counts))
    sender = threading.Thread(target=publish_postgres, args=(published, target))
    sender.start()
    while sender.is_alive():
        seen.update(ask(counts))
    assert seen | set(ask(counts)) == {(2, len(AWKWARD_NAMES), 0), (3, 500, 500)}


def test_a_failure_part_way_sends_nothing(published, ask):
    target = Postgres(schema_name="failing")
    publish_postgres(published, target)
    ask("alter table failing.risk_curves add check (day > 0)")
    store(published, **trials_with_curves(["new"]))
    with pytest.raises(ReindicateError, match="nothing was sent"):
        publish_postgres(published, target)
    assert ask("select count(*) from failing.runs") == [(2,)]
    assert ask("select * from failing.effect_estimates where drug_id = 'new'") == []


def test_a_column_that_a_later_release_adds_reaches_an_existing_table(published, ask):
    target = Postgres(schema_name="older")
    publish_postgres(published, target)
    ask("alter table older.effect_estimates drop e_value cascade")
    store(published, effect_estimates=[trial("new", **arms())])
    publish_postgres(published, target)
    assert ask("select e_value from older.latest_effect_estimates") == [(0.25,)]


def test_old_runs_follow_stricter_settings_and_a_removed_run_leaves(published, ask):
    exact = store(published, 1, effect_estimates=[trial("few", **arms(1003, 3))])
    publish_postgres(published, Postgres(schema_name="changing"))
    counts = "select n_users, events_users from changing.effect_estimates where drug_id = 'few'"
    assert ask(counts) == [(1003, 3)]
    published.study_file.write_text("name: made up\npublish: {postgres: {schema_name: changing}}")
    assert main(["export", str(published.root), "--postgres"]) == 0
    assert ask(counts) == [(1005, None)]
    assert main(["runs", "remove", exact, str(published.root)]) == 0
    assert ask(counts) == []
    assert ask("select run_number from changing.latest_runs") == [(2,)]


def test_another_studys_schema_is_left_alone(published, ask):
    target = Postgres(schema_name="taken")
    publish_postgres(published, target)
    ask("update taken.runs set run_id = 'of another study'")
    with pytest.raises(ReindicateError, match="not this study's"):
        publish_postgres(published, target)
    assert ask("select distinct run_id from taken.runs") == [("of another study",)]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [(f"{PASSWORD}-mistyped", "password was refused"), (f"{PASSWORD}%zz", "malformed")],
)
def test_a_failed_connection_never_shows_the_password(
    published, url, monkeypatch, capfd, typed, cause
):
    monkeypatch.setenv(VARIABLE, url.replace(PASSWORD, typed))
    published.study_file.write_text("name: made up\npublish: {postgres: {schema_name: any}}")
    assert main(["export", str(published.study_file), "--postgres"]) == 1
    output = "".join(capfd.readouterr())
    assert cause in output
    assert PASSWORD not in output
