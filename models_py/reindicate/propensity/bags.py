"""Sums of embeddings over bags of codes, without ever writing a multi-hot vector."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reindicate.estimators.arrays import Array
from reindicate.propensity.histories import offsets_of


@dataclass(frozen=True)
class Bags:
    codes: Array
    offsets: Array
    n_codes: int

    def sums(self, embeddings: Tensor) -> Tensor:
        """One row for each bag, given one for each code."""
        sums: Tensor = _Sums.apply(embeddings, self)
        return sums

    def by_code(self) -> "Bags":
        """The bags that each code is in."""
        sizes = np.diff(self.offsets)
        # NumPy sorts integers of up to 16 bits in linear time.
        order = np.argsort(self.codes.astype(np.min_scalar_type(self.n_codes)), kind="stable")
        bags = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        return Bags(bags, offsets_of(np.bincount(self.codes, minlength=self.n_codes)), len(sizes))


class _Sums(torch.autograd.Function):
    """The gradient is itself a sum over bags, which is several times as fast as torch's own."""

    @staticmethod
    def forward(context: Any, embeddings: Tensor, bags: Bags) -> Tensor:
        context.bags = bags
        return _add_up(embeddings, bags)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _add_up(gradients[0], context.bags.by_code()), None


def _add_up(rows: Tensor, bags: Bags) -> Tensor:
    codes, offsets = (
        torch.from_numpy(each).to(rows.device, torch.int32) for each in (bags.codes, bags.offsets)
    )
    return functional.embedding_bag(
        codes, rows.detach().contiguous(), offsets, mode="sum", include_last_offset=True
    )
