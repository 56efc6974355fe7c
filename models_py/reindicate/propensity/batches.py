"""Batches of histories of similar length, as tensors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from reindicate.estimators.arrays import Array
from reindicate.propensity.bags import Bags
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline
from reindicate.propensity.histories import Histories, Stream, offsets_of, spans

# A batch of very long histories has fewer of them, so that padding never takes much memory.
VISITS_PER_HISTORY = 250
# Histories are padded to a multiple of this many visits, which `lstm` reads in one step.
VISITS_PER_STEP = 8
# The day of a padding position: later than any index date, and exact in single precision.
NEVER = 2**23


class Visits(NamedTuple):
    """Padded histories. Position 0 is an empty visit, so that there is always one to attend to."""

    bags: Bags
    """The codes at each position of each history."""
    day: Tensor
    """Histories by positions: days since the first visit. Padding repeats the last."""
    history: Tensor
    """The history of each index date."""
    days_before: Tensor
    """Index dates by positions. Negative where the index date must not see the position."""


class Batch(NamedTuple):
    rows: Array
    diagnoses: Visits
    prescriptions: Visits
    numbers: Tensor
    flags: Bags


def pad_visits(
    stream: Stream,
    histories: Array,
    history: Array,
    last_day: Array,
    n_codes: int,
    device: torch.device,
) -> Visits:
    """`history` points each index date into `histories`; it sees visits up to its `last_day`."""
    visits, lengths = spans(stream.visit_offsets, histories)
    position = np.arange((lengths.max() // VISITS_PER_STEP + 1) * VISITS_PER_STEP)
    is_visit = (position > 0) & (position <= lengths[:, None])
    bag_sizes = np.zeros(is_visit.shape, np.int32)
    events, bag_sizes[is_visit] = spans(stream.code_offsets, visits)
    day = np.full(is_visit.shape, NEVER, np.float32)
    day[is_visit] = stream.day[visits]
    days_before = last_day[:, None].astype(np.float32) - day[history]
    days_before[:, 0] = 0
    since_first = np.maximum.accumulate((day - day[:, 1:2]) * is_visit, axis=1)
    tensors = (torch.from_numpy(each).to(device) for each in (since_first, history, days_before))
    return Visits(Bags(stream.codes[events], offsets_of(bag_sizes.ravel()), n_codes), *tensors)


def similar_lengths(histories: Histories, rows: Array, size: int) -> list[Array]:
    """Split index dates into groups of about `size` whole histories, each in order of history.

    A group's histories have about as many index dates and visits, so that little is padded.
    """
    chosen, history, n_rows = np.unique(
        histories.history[rows], return_inverse=True, return_counts=True
    )
    lengths = (histories.diagnoses.lengths + histories.prescriptions.lengths)[chosen]
    # Lengths rise and fall in turn, so that they do not jump where the index dates go up by one.
    order = np.lexsort((lengths * (-1) ** n_rows, n_rows))
    load = n_rows / n_rows.mean() * np.maximum(lengths / VISITS_PER_HISTORY, 1)
    group = np.empty(len(chosen), np.int64)
    group[order] = np.cumsum(load[order]) // size
    by_group = np.argsort(group[history] * len(chosen) + history, kind="stable")
    return np.split(rows[by_group], np.flatnonzero(np.diff(group[history[by_group]])) + 1)


def make_batches(
    histories: Histories, baseline: Baseline, groups: list[Array], device: torch.device
) -> Iterator[Batch]:
    n_codes = max(baseline.n_covariates, 1)
    for rows in groups:
        chosen, history = np.unique(histories.history[rows], return_inverse=True)
        day, flags = histories.day[rows], baseline.recency_flags(rows)
        yield Batch(
            rows,
            pad_visits(histories.diagnoses, chosen, history, day, n_codes, device),
            # The index day's fills would give the label away.
            pad_visits(histories.prescriptions, chosen, history, day - 1, n_codes, device),
            torch.from_numpy(baseline.numbers[rows]).to(device),
            Bags(flags.indices, flags.indptr, n_codes * N_RECENCY_BINS),
        )
