"""Where the network looks, totalled over each drug's users by code and by time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.baseline import N_RECENCY_BINS, RECENCY_DAYS
from reindicate.propensity.training_data import TrainingData

if TYPE_CHECKING:
    from torch import Tensor

    from reindicate.propensity.batches import Batch

STREAMS = ("diagnoses", "prescriptions")


@dataclass(frozen=True)
class AttentionTally:
    share: Array
    """Streams by exposures by columns: the covariates, then the recency bins."""
    n_people: Array
    """The users behind each share."""

    @classmethod
    def empty(cls, data: TrainingData) -> "AttentionTally":
        n_columns = data.baseline.n_covariates + N_RECENCY_BINS
        shape = (len(STREAMS), int(data.drug.max()) + 1, n_columns)
        return cls(np.zeros(shape), np.zeros(shape, np.int32))

    def merge(self, other: "AttentionTally") -> None:
        self.share[:] += other.share
        self.n_people[:] += other.n_people

    def add(self, batch: "Batch", attention: "tuple[Tensor, Tensor]", exposure: Array) -> None:
        n_covariates = self.share.shape[2] - N_RECENCY_BINS
        for stream, visits in enumerate((batch.diagnoses, batch.prescriptions)):
            codes, offsets = visits.bags.codes, visits.bags.offsets
            history, days_before = visits.history.cpu().numpy(), visits.days_before.cpu().numpy()
            row, position = np.nonzero(days_before[:, 1:] >= 0)
            weight = attention[stream].mean(dim=1).cpu().numpy()[row, position + 1]
            # The prescription stream's clock stops a day early.
            days = days_before[row, position + 1] + stream
            visit = history[row] * days_before.shape[1] + position + 1
            row_offsets = np.searchsorted(row, np.arange(len(exposure) + 1))
            bag_sizes = np.diff(offsets)
            bags = sparse.csr_array(
                (np.repeat(1 / np.maximum(bag_sizes, 1), bag_sizes), codes, offsets),
                shape=(len(bag_sizes), n_covariates),
            )
            by_visit = sparse.csr_array(
                (weight, visit, row_offsets), (len(exposure), len(bag_sizes))
            )
            by_code = (by_visit @ bags).tocoo()
            cell = row * N_RECENCY_BINS + np.searchsorted(RECENCY_DAYS, days)
            by_time = np.bincount(cell, weight)
            time_row, time_bin = np.divmod(np.flatnonzero(by_time), N_RECENCY_BINS)
            cells = exposure[np.append(by_code.row, time_row)] * self.share.shape[2] + np.append(
                by_code.col, time_bin + n_covariates
            )
            shares = np.append(by_code.data, by_time[by_time > 0])
            np.add.at(self.share[stream].ravel(), cells, shares)
            np.add.at(self.n_people[stream].ravel(), cells, np.int32(1))
