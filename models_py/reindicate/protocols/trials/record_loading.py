"""Read each person's records once, for both the covariates and the network's histories."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from duckdb import DuckDBPyConnection
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import MAX_DAYS_SINCE, by_recency
from reindicate.propensity.cohorts import Exposure
from reindicate.propensity.histories import Stream
from reindicate.propensity.timelines import (
    CODE_BITS,
    DAY_BITS,
    MAX_TIMELINES,
    Timelines,
    moments,
    packed,
)
from reindicate.runners import run_in_threads

# Records are read for whole people with about this many index dates, which bounds the memory.
INDEX_DATES_PER_READ = MAX_TIMELINES - 1
# They are then worked through in blocks that stay in the processor's cache.
INDEX_DATES_PER_BLOCK = 4000
RECORDS_PER_BATCH = 1_000_000


class IndexDates(NamedTuple):
    """In the order of `index_id`, which is by person and then by day."""

    person: Array
    day: Array
    exposure: Array


class Records(NamedTuple):
    recency: sparse.csr_array
    """What the view `cohorts.covariates` holds, at a third of its cost."""
    diagnoses: Stream
    prescriptions: list[Stream]
    """One for each refill gap: a fill is kept only after that many days without one."""


class _Block(NamedTuple):
    rows: slice
    timeline: Array
    """Of each of those index dates."""
    records: Array
    """Those timelines' records, packed."""


@dataclass(frozen=True)
class _Job:
    index_dates: IndexDates
    first_ingredient: int
    is_covariate: Array
    """Exposures by covariates: whether the latest record counts."""
    last_results: sparse.csr_array
    refill_gaps: list[int]


def load_records(
    connection: DuckDBPyConnection,
    index_dates: IndexDates,
    covariates: pl.DataFrame,
    exposures: list[Exposure],
    refill_gaps: list[int],
) -> Records:
    shape = len(index_dates.person), len(covariates)
    if not len(index_dates.person):
        nobody = Timelines.unpack(np.empty(0, np.int64), 0).stream(range(0))
        nothing = by_recency(sparse.csr_array(shape, dtype=np.int16))
        return Records(nothing, nobody, [nobody] * len(refill_gaps))
    levels = connection.sql(
        """select covariate_id from cohorts.covariate_definitions
        semi join cohorts.result_levels using (code)"""
    ).pl()
    # A test counts by its last result alone, and the drug that was started does not count.
    is_covariate = np.ones((len(exposures), len(covariates)), bool)
    is_covariate[:, levels.to_series()] = False
    for exposure in exposures:
        is_covariate[exposure.exposure_id, exposure.ingredient_covariates] = False
    job = _Job(
        index_dates,
        int((covariates["domain"] != "ingredient").sum()),
        is_covariate,
        _last_results(connection, shape),
        refill_gaps,
    )
    person = index_dates.person
    # Each read is joined at once, so that the next one's blocks take the same memory.
    return _joined(
        _joined(run_in_threads(_read_block, job, _blocks(connection, person, read)))
        for read in _whole_people(person, slice(0, len(person)), INDEX_DATES_PER_READ)
    )


def _joined(parts: Iterable[Records]) -> Records:
    recency, diagnoses, prescriptions = zip(*parts, strict=True)
    if len(recency) == 1:
        return Records(recency[0], diagnoses[0], prescriptions[0])
    # This frees the largest pieces before the rest is copied.
    recency = sparse.vstack(recency, format="csr")
    return Records(
        recency,
        Stream.concatenate(diagnoses),
        [Stream.concatenate(streams) for streams in zip(*prescriptions, strict=True)],
    )


def _last_results(connection: DuckDBPyConnection, shape: tuple[int, int]) -> sparse.csr_array:
    table = connection.sql(
        f"""
        select index_id, covariate_id,
            (least(index_date - event_date, {MAX_DAYS_SINCE}) + 1)::smallint
        from cohorts.last_results inner join cohorts.index_dates using (person_id, index_date)
        """
    ).pl()
    row, covariate, days = (column.to_numpy() for column in table)
    return sparse.csr_array((days, (row, covariate)), shape)


def _whole_people(person: Array, rows: slice, size: int) -> list[slice]:
    """Cut `rows` into parts of about `size` that keep a person's rows together."""
    starts = np.unique(np.searchsorted(person, person[rows][::size])).tolist()
    return [slice(*ends) for ends in pairwise([*starts, rows.stop])]


def _blocks(connection: DuckDBPyConnection, person: Array, read: slice) -> Iterator[_Block]:
    batches = list(_sorted_batches(connection, read))
    for rows in _whole_people(person, read, INDEX_DATES_PER_BLOCK):
        timeline = person[rows] - person[read.start]
        ends = np.array([timeline[0], timeline[-1] + 1], np.int64) << DAY_BITS + CODE_BITS
        parts = (batch[slice(*batch.searchsorted(ends))] for batch in batches)
        yield _Block(rows, timeline, np.concatenate([ends[:0], *parts]))


def _sorted_batches(connection: DuckDBPyConnection, rows: slice) -> Iterator[Array]:
    # Stated as a range, the people let DuckDB skip other people's records as it scans.
    [(first, last)] = connection.sql(
        "select min(person_id), max(person_id) from cohorts.index_dates where index_id in ($1, $2)",
        params=[rows.start, rows.stop - 1],
    ).fetchall()
    records = connection.sql(
        """
        with people as (
            select person_id, (row_number() over (order by person_id) - 1)::integer as timeline
            from cohorts.index_dates where person_id between $1 and $2 group by person_id
        )
        select timeline, event_date, covariate_id
        from cohorts.covariate_records inner join people using (person_id)
        where person_id between $1 and $2
        """,
        params=[first, last],
    )
    for batch in records.to_arrow_reader(RECORDS_PER_BATCH):
        # Arrow's own `to_numpy` would import pandas.
        timeline, day, code = (np.from_dlpack(column.view(pa.int32())) for column in batch)
        numbers = packed(moments(timeline, day), code)
        numbers.sort()
        yield numbers


def _read_block(job: _Job, block: _Block) -> Records:
    rows, timeline, records = block
    timelines = Timelines.unpack(np.sort(records), job.is_covariate.shape[1])
    seen = timelines.last_seen(moments(timeline, job.index_dates.day[rows]))
    exposure = np.repeat(job.index_dates.exposure[rows], np.diff(seen.indptr))
    seen.data *= job.is_covariate[exposure, seen.indices]
    people = range(timeline[0], timeline[-1] + 1)
    is_fill = timelines.code >= job.first_ingredient
    fills = timelines.where(is_fill)
    return Records(
        by_recency(seen + job.last_results[rows]),
        timelines.where(~is_fill).stream(people),
        [fills.without_repeats(gap).stream(people) for gap in job.refill_gaps],
    )
