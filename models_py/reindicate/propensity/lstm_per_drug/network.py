"""Equations 3 to 6 of Liu et al. (2021): one network that tells one trial's arms apart."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from reindicate.propensity.baseline import AGE_AND_SEX
from reindicate.propensity.batches import Batch, Visits
from reindicate.propensity.lstm.network import EXCLUDED, VisitEmbedding

EMBEDDING_SIZE = 128
LSTM_SIZE = 64
HIDDEN_SIZE = 100
# A batch's shorter histories are read apart from its longer ones, which saves padding.
N_LENGTH_GROUPS = 2


class TwoWayReader(nn.Module):
    """A bidirectional LSTM over the visits before an index date, then attention over its states.

    The two directions are separate LSTMs, each with its padding last. That gives what packed
    sequences would, and keeps the fused kernels that they forgo.
    """

    def __init__(self, n_codes: int) -> None:
        super().__init__()
        self.embedding = VisitEmbedding(n_codes, EMBEDDING_SIZE)
        self.forwards = nn.LSTM(EMBEDDING_SIZE, LSTM_SIZE)
        self.backwards = nn.LSTM(EMBEDDING_SIZE, LSTM_SIZE)
        self.relevance = nn.Linear(2 * LSTM_SIZE, 1)

    def forward(self, visits: Visits) -> tuple[Tensor, Tensor]:
        """Each index date's context, zero without visits, and its attention by position."""
        n_positions = visits.days_before.shape[1]
        lengths = (visits.days_before[:, 1:] >= 0).sum(dim=1)
        by_length = lengths.argsort()
        embedded = self.embedding.of(visits).flatten(0, 1)
        contexts, attention = [], torch.zeros_like(visits.days_before)
        for rows in by_length.chunk(N_LENGTH_GROUPS):
            context, shares = self._read(
                embedded, visits.history[rows] * n_positions, lengths[rows]
            )
            contexts.append(context)
            attention[rows, 1 : 1 + shares.shape[1]] = shares.detach()[:, : n_positions - 1]
        return torch.cat(contexts)[by_length.argsort()], attention[:, None]

    def _read(self, embedded: Tensor, starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """`starts` point into `embedded`, at the empty visit that opens each history."""
        step = torch.arange(max(int(lengths.max()), 1), device=lengths.device)[:, None]
        is_visit = step < lengths
        mirrored = torch.where(is_visit, lengths - 1 - step, step)
        positions = (torch.stack([step.expand_as(mirrored), mirrored]) + 1) * is_visit
        in_order, in_reverse = functional.embedding(starts + positions, embedded).unbind()
        unmirror = mirrored * len(lengths) + torch.arange(len(lengths), device=lengths.device)
        backwards = functional.embedding(unmirror, self.backwards(in_reverse)[0].flatten(0, 1))
        states = torch.cat([self.forwards(in_order)[0], backwards], dim=2)
        scores = self.relevance(states)[..., 0].masked_fill(~is_visit, EXCLUDED)
        attention = (scores.softmax(dim=0) * is_visit).T
        return attention[:, None].bmm(states.transpose(0, 1))[:, 0], attention


class PerDrugNetwork(nn.Module):
    def __init__(self, n_codes: int, youngest: float, oldest: float) -> None:
        super().__init__()
        self.youngest, self.age_range = youngest, max(oldest - youngest, 1)
        self.diagnoses = TwoWayReader(n_codes)
        self.prescriptions = TwoWayReader(n_codes)
        self.hidden = nn.Linear(4 * LSTM_SIZE + 2, HIDDEN_SIZE)
        self.output = nn.Linear(HIDDEN_SIZE, 1)

    def forward(self, batch: Batch) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """The logit of being a user, and each stream's attention."""
        diagnoses, diagnosis_attention = self.diagnoses(batch.diagnoses)
        prescriptions, prescription_attention = self.prescriptions(batch.prescriptions)
        age, sex = batch.numbers[:, AGE_AND_SEX].split(1, dim=1)
        inputs = [diagnoses, prescriptions, (age - self.youngest) / self.age_range, sex]
        logit = self.output(self.hidden(torch.cat(inputs, dim=1)).relu())[:, 0]
        return logit, (diagnosis_attention, prescription_attention)
