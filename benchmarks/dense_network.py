"""Equations 3 to 6 written out on dense, padded multi-hot tensors, as the paper's code has them."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from reindicate.propensity.histories import Stream
from reindicate.propensity.lstm_per_drug.training import Members


class DenseStream(nn.Module):
    def __init__(self, n_codes: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(n_codes, 128, bias=False)
        self.lstm = nn.LSTM(128, 64, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(128, 1)

    def forward(self, multi_hot: Tensor) -> Tensor:
        is_visit = multi_hot.any(dim=2)
        lengths = is_visit.sum(dim=1).clamp(min=1)
        packed = pack_padded_sequence(self.embedding(multi_hot.float()), lengths, True, False)
        states = pad_packed_sequence(self.lstm(packed)[0], True, 0, multi_hot.shape[1])[0]
        alpha = self.attention(states)[..., 0].masked_fill(~is_visit, -1e9).softmax(dim=1)
        return ((alpha * is_visit)[..., None] * states).sum(dim=1)


class DenseNetwork(nn.Module):
    def __init__(self, n_diagnoses: int, n_drugs: int) -> None:
        super().__init__()
        self.diagnoses, self.prescriptions = DenseStream(n_diagnoses), DenseStream(n_drugs)
        self.hidden, self.output = nn.Linear(128 + 128 + 2, 100), nn.Linear(100, 1)

    def forward(self, diagnoses: Tensor, prescriptions: Tensor, demographics: Tensor) -> Tensor:
        states = [self.diagnoses(diagnoses), self.prescriptions(prescriptions), demographics]
        return self.output(self.hidden(torch.cat(states, dim=1)).relu())[:, 0].sigmoid()


def dense_inputs(members: Members, first_drug: int) -> tuple[Tensor, Tensor, Tensor]:
    """Covariates are diagnoses below `first_drug` and drugs from it on."""
    histories, rows = members.histories, members.rows
    history, day = histories.history[rows], histories.day[rows]
    age, sex = members.baseline.numbers[rows, :2].T
    n_codes = members.baseline.n_covariates
    return (
        _multi_hot(histories.diagnoses, history, day, range(first_drug)),
        _multi_hot(histories.prescriptions, history, day - 1, range(first_drug, n_codes)),
        torch.from_numpy(np.column_stack([(age - age.min()) / (age.max() - age.min()), sex])),
    )


def _multi_hot(stream: Stream, histories: np.ndarray, days: np.ndarray, codes: range) -> Tensor:
    seen = [
        [v for v in range(*stream.visit_offsets[history : history + 2]) if stream.day[v] <= day]
        for history, day in zip(histories, days, strict=True)
    ]
    multi_hot = np.zeros((len(seen), max(map(len, seen)), len(codes)), bool)
    for row, visits in enumerate(seen):
        for step, visit in enumerate(visits):
            bag = stream.codes[slice(*stream.code_offsets[visit : visit + 2])]
            multi_hot[row, step, bag - codes.start] = True
    return torch.from_numpy(multi_hot)
