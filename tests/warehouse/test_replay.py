"""Statements that run side by side fail as they would one after another."""

import pytest

from reindicate.study import StudyFolder
from reindicate.warehouse import connect
from reindicate.warehouse.recordings import Statement
from reindicate.warehouse.replay import StatementError, replay


def table(name, query, depth):
    return Statement(name, f"create table main.{name} as {query}", depth, "table", "main", name)


def failing_at_row(number):
    return f"select sum(if(n < {number}, n, error('bad'))) from range({number} + 1) as rows (n)"


@pytest.mark.parametrize(
    "beside", [failing_at_row(0), "select sum(hash(n)) from range(10000000000000) as rows (n)"]
)
def test_the_first_failure_in_order_is_named_and_stops_the_rest(tmp_path, beside):
    folder = StudyFolder(tmp_path / "study.yml")
    statements = [
        table("later", "select 1", 30),
        table("slow_to_fail", failing_at_row(20_000_000), 20),
        table("beside", beside, 20),
        table("earlier", "select 1", 10),
    ]
    with connect(folder) as connection:
        with pytest.raises(StatementError, match=r"^slow_to_fail: "):
            replay(connection, statements, folder)
        assert connection.sql("show tables").fetchall() == [("earlier",)]


@pytest.mark.parametrize(("limit", "expected"), [("1GB", 2), ("20MB", 1)])
def test_statements_take_turns_on_data_beyond_the_memory_limit(
    tmp_path, monkeypatch, limit, expected
):
    folder, seen = StudyFolder(tmp_path / "study.yml"), []
    monkeypatch.setattr(
        "reindicate.warehouse.replay._execute_together", lambda *given: seen.append(given[2])
    )
    with connect(folder) as connection:
        connection.execute("create table large as select hash(n) from range(4000000) as rows (n)")
        connection.execute(f"checkpoint; set memory_limit = '{limit}'")
        replay(connection, [table("first", "select 1", 10)], folder)
    assert seen == [expected]
