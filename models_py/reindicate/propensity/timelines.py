"""Many people's records in one sorted array, and what they show as of given days."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import MAX_DAYS_SINCE
from reindicate.propensity.histories import Stream, offsets_of

# A record packs into one integer, which sorts several times faster than three columns: its
# timeline, then its day (any in the years 1 to 9999), then its covariate.
DAY_BITS, CODE_BITS = 23, 20
DAY_ZERO = 2**20
MAX_TIMELINES = 2 ** (63 - DAY_BITS - CODE_BITS)


def moments(timeline: Array, day: Array) -> Array:
    """Days on one clock, on which each timeline begins long after the one before has ended."""
    return (timeline.astype(np.int64) << DAY_BITS) + DAY_ZERO + day


def packed(moment: Array, code: Array) -> Array:
    return (moment << CODE_BITS) + code


@dataclass(frozen=True)
class Timelines:
    """Records in order of moment, then covariate."""

    moment: Array
    code: Array
    n_codes: int

    @classmethod
    def unpack(cls, records: Array, n_codes: int) -> "Timelines":
        """`records` are packed and sorted, and may repeat."""
        distinct = records[_differs_from_next(records)]
        code = (distinct & (2**CODE_BITS - 1)).astype(np.min_scalar_type(n_codes))
        return cls(distinct >> CODE_BITS, code, n_codes)

    def where(self, is_kept: Array) -> "Timelines":
        kept = np.flatnonzero(is_kept)
        return Timelines(self.moment[kept], self.code[kept], self.n_codes)

    def without_repeats(self, gap_days: int) -> "Timelines":
        """Keep a record only if its code was absent for longer than `gap_days`."""
        order = np.argsort(self.code, kind="stable")
        is_kept = np.ones(len(order), bool)
        is_kept[order[1:]] = (np.diff(self.moment[order]) > gap_days) | (
            np.diff(self.code[order]) > 0
        )
        return self.where(is_kept)

    def stream(self, timelines: range) -> Stream:
        history = (self.moment >> DAY_BITS) - timelines.start
        day = (self.moment & (2**DAY_BITS - 1)).astype(np.int32) - DAY_ZERO
        return Stream.from_events(history, day, self.code, len(timelines))

    def last_seen(self, as_of: Array) -> sparse.csr_array:
        """`Baseline.last_seen`, with one row for each of the sorted moments `as_of`."""
        n_known = np.searchsorted(self.moment, as_of, "right")
        first_row = np.repeat(np.arange(len(as_of), dtype=np.int32), np.diff(n_known, prepend=0))
        order = np.argsort(self.code[: len(first_row)], kind="stable")
        first_row, code = first_row[order], self.code[order]

        # A record is the latest from the first row that knows it, until one knows its successor.
        latest = np.flatnonzero(_differs_from_next(first_row) | _differs_from_next(code))
        first_row, code, moment = first_row[latest], code[latest], self.moment[order[latest]]
        timeline = as_of >> DAY_BITS
        stop = np.searchsorted(timeline, timeline, "right").astype(np.int32)[first_row]
        stop = np.where(_differs_from_next(code), stop, np.minimum(stop, np.roll(first_row, -1)))
        n_rows = (stop - first_row) * (timeline[first_row] == moment >> DAY_BITS)

        offsets = offsets_of(n_rows).astype(np.int32)
        row = np.repeat(first_row - offsets[:-1], n_rows) + np.arange(offsets[-1], dtype=np.int32)
        days = np.minimum(as_of[row] - np.repeat(moment, n_rows), MAX_DAYS_SINCE).astype(np.int16)
        columns = offsets[np.searchsorted(code, np.arange(self.n_codes + 1))]
        return sparse.csc_array((days + 1, row, columns), (len(as_of), self.n_codes)).tocsr()


def _differs_from_next(values: Array) -> Array:
    return np.append(values[:-1] != values[1:], True)[: len(values)]
