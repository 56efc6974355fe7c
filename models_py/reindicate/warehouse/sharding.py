"""Build the person-level dbt models on a cluster, one range of person ids at a time.

dbt still runs once, on the warehouse, and keeps the order. For a model that says
`config(meta={'by_person': True})`, the table materialization hands its compiled SQL to this
module. Every other model sees all people as usual, so thresholds and ids need no second rule.
"""

import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, count
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.runners import Cluster
from reindicate.sql import identifier
from reindicate.study import Study, StudyFolder
from reindicate.study.execution import MAX_SHARDS
from reindicate.warehouse.shards import Rows, ShardTask, build_shard, column_types, write_parquet


@dataclass(frozen=True)
class Rules:
    """A model's `meta`. Its SQL must treat each person apart, but for what is named here."""

    by_person: bool
    whole: Sequence[str] = ()
    """Parents that every shard needs whole, though they have a person_id."""
    numbered: str | None = None
    """A column that numbers the rows from zero, in order of person_id."""
    sums: Sequence[str] = ()
    """Counts to add up over the shards, for each value of the other columns."""
    order: Sequence[str] = ()
    """How rows are sorted, unless by person_id first, which joining the shards keeps."""


class Shards:
    def __init__(
        self, connection: DuckDBPyConnection, directory: Path, study: Study, cluster: Cluster
    ) -> None:
        self._connection = connection
        self._study = study
        self._cluster = cluster
        self._paths = (directory / str(number) for number in count())
        self._first_ids: list[int] | None = None
        self._parts: dict[str, list[Rows]] = {}
        self._wholes: dict[str, Rows] = {}
        # dbt builds models on several threads.
        self._lock = threading.Lock()
        self.failure: ReindicateError | None = None

    def build(self, relation: str, sql: str, parents: list[str], rules: Mapping[str, Any]) -> None:
        if self.failure:
            raise self.failure
        try:
            self._build(relation, sql, parents, Rules(**rules))
        except ReindicateError as error:
            self.failure = error  # dbt would present the cluster's trouble as the model's.
            raise

    def _build(self, relation: str, sql: str, parents: Sequence[str], rules: Rules) -> None:
        with self._connection.cursor() as cursor:
            with self._lock:
                tasks = self._tasks(cursor, sql, parents, rules)
            memory_limit_gb = self._study.source and self._study.source.memory_limit_gb
            built = list(self._cluster(build_shard, memory_limit_gb, tasks))
            firsts = accumulate((n_rows for _, n_rows in built), initial=0)
            parts = [
                replace(rows, offsets={rules.numbered: first}) if rules.numbered else rows
                for (rows, _), first in zip(built, firsts, strict=False)
            ]
            cursor.execute(f"create or replace table {relation} as {_combined(parts, rules)}")
        if not rules.sums:
            self._parts[relation] = parts

    def _tasks(
        self, cursor: DuckDBPyConnection, sql: str, parents: Sequence[str], rules: Rules
    ) -> list[ShardTask]:
        if self._first_ids is None:
            wanted = self._study.execution.shards or min(self._cluster.capacity(), MAX_SHARDS)
            self._first_ids = _first_ids(cursor, wanted)
        inputs = {parent: self._input(cursor, parent, rules, self._first_ids) for parent in parents}
        return [
            ShardTask(
                sql,
                {parent: parts[shard] for parent, parts in inputs.items()},
                next(self._paths).with_suffix(".parquet"),
            )
            for shard in range(len(self._first_ids) + 1)
        ]

    def _input(
        self, cursor: DuckDBPyConnection, parent: str, rules: Rules, first_ids: list[int]
    ) -> list[Rows]:
        """What each shard sees of a parent: its own people's rows, or all of a lookup table."""
        types = column_types(cursor, f"from {parent}")
        is_personal = parent in self._parts or "person_id" in types
        if is_personal and not any(parent.endswith(identifier(name)) for name in rules.whole):
            if parent not in self._parts:
                self._parts[parent] = _split(cursor, parent, types, first_ids, next(self._paths))
            return self._parts[parent]
        if parent not in self._wholes:
            write_parquet(cursor, f"from {parent}", path := next(self._paths))
            self._wholes[parent] = Rows([path], types)
        return [self._wholes[parent]] * (len(first_ids) + 1)


def _first_ids(cursor: DuckDBPyConnection, n_shards: int) -> list[int]:
    """Where each shard but the first begins. With few people there are fewer shards."""
    shards = cursor.sql(
        f"""
        select min(person_id)
        from (
            select person_id, ntile({n_shards}) over (order by person_id) as shard
            from cleaning.people_read
        )
        where shard > 1 group by shard order by shard
        """
    )
    return [first for (first,) in shards.fetchall()]


def _split(
    cursor: DuckDBPyConnection,
    relation: str,
    types: dict[str, str],
    first_ids: list[int],
    directory: Path,
) -> list[Rows]:
    """Rows without a person go to the first shard, so that they are counted once."""
    shard = _shard_number(first_ids, 0)
    sql = f"select *, {shard} as shard from {relation}"
    write_parquet(cursor, sql, directory, "partition_by shard")
    return [
        Rows(sorted(directory.glob(f"shard={shard}/*.parquet")), types)
        for shard in range(len(first_ids) + 1)
    ]


def _shard_number(first_ids: list[int], lowest: int) -> str:
    """A binary search, as SQL."""
    if not first_ids:
        return str(lowest)
    middle = len(first_ids) // 2
    above = _shard_number(first_ids[middle + 1 :], lowest + middle + 1)
    below = _shard_number(first_ids[:middle], lowest)
    return f"if(person_id >= {first_ids[middle]}, {above}, {below})"


def _combined(parts: list[Rows], rules: Rules) -> str:
    rows = " union all ".join(f"({part.sql})" for part in parts)
    if rules.sums:
        types = parts[0].types
        sums = ", ".join(f"sum({name})::{types[name]} as {name}" for name in rules.sums)
        return f"select * replace ({sums}) from ({rows}) group by all order by all"
    return f"from ({rows}) order by {', '.join(rules.order)}" if rules.order else rows


@contextmanager
def sharding(
    connection: DuckDBPyConnection, folder: StudyFolder, study: Study, cluster: Cluster
) -> Iterator[Shards]:
    # A run that was killed leaves its files.
    shutil.rmtree(folder.private("shards"), ignore_errors=True)
    directory = folder.private("shards")
    shards = Shards(connection, directory, study, cluster)
    try:
        yield shards
    except ReindicateError as dbt_stopped:
        raise shards.failure or dbt_stopped from None
    finally:
        shutil.rmtree(directory, ignore_errors=True)
