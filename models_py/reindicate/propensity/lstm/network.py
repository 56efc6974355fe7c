"""The paper's embeddings, two LSTMs, attention and prediction layers, for all drugs at once."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from reindicate.propensity.baseline import RECENCY_DAYS, Baseline
from reindicate.propensity.batches import Batch, Visits

DIAGNOSIS_SIZE = 32
PRESCRIPTION_SIZE = 16
LINEAR_PATH_SIZE = 32
HIDDEN_SIZE = 64
# Each attention head starts with its own preference for recent visits: weight ~ days ** -slope.
DIAGNOSIS_SLOPES = (0.0, 0.5, 1.0, 2.0)
PRESCRIPTION_SLOPES = (0.0, 1.0)
# The linear path weighs each code as ever seen, and as fading over these spans.
DECAY_DAYS = (float("inf"), 300.0, 60.0, 1.0)
EXCLUDED = -1e4
# Every history opens with an empty visit, which competes for attention as one 19 months old would.
EMPTY_VISIT_DISTANCE = 3


class VisitEmbedding(nn.EmbeddingBag):
    """A linear map of each visit's multi-hot codes, without ever writing the multi-hot vector."""

    def __init__(self, n_codes: int, size: int) -> None:
        super().__init__(max(n_codes, 1), size, mode="sum", include_last_offset=True)
        nn.init.normal_(self.weight, std=0.05)

    def of(self, visits: Visits) -> Tensor:
        return self(visits.codes, visits.bag_offsets).view(*visits.gap_days.shape, -1)


class StreamReader(nn.Module):
    """Runs forward over each history once; each index date then attends to its own past."""

    def __init__(self, n_codes: int, size: int, slopes: tuple[float, ...]) -> None:
        super().__init__()
        self.embedding = VisitEmbedding(n_codes, size)
        self.gap = nn.Linear(1, size, bias=False)
        self.lstm = nn.LSTM(size, size, batch_first=True)
        self.relevance = nn.Linear(size, len(slopes))
        self.slopes = nn.Parameter(torch.tensor(slopes)[:, None])
        self.n_outputs = (len(slopes) + 1) * size + len(slopes)
        nn.init.normal_(self.gap.weight, std=0.01)
        # Forget gates start open, over spans from a couple of visits to dozens.
        self.lstm.get_parameter("bias_ih_l0").data[size : 2 * size] = torch.linspace(0, 4, size)

    def forward(self, visits: Visits) -> tuple[Tensor, Tensor]:
        """Each index date's summary, and its attention by head and position."""
        embedded = self.embedding.of(visits)
        states = self.lstm(embedded + self.gap(visits.gap_days.log1p()[..., None]))[0]
        values = states + embedded
        is_future = visits.days_before < 0
        distance = (visits.days_before.clamp(min=0) / 30).log1p()
        distance[:, 0] = EMPTY_VISIT_DISTANCE
        scores = (
            self.relevance(values).transpose(1, 2).index_select(0, visits.history)
            - self.slopes * distance[:, None]
            + (is_future * EXCLUDED)[:, None]
        )
        attention = scores.softmax(dim=2)
        contexts = _attend(attention, values, visits.history)
        latest = visits.history * states.shape[1] + (~is_future).sum(dim=1) - 1
        # Attention sums to one however full a history is. The less of it that the empty visit
        # gets, the more real visits there were.
        amount = (attention[:, :, 0] + 1e-6).log() / 3
        summary = [contexts.flatten(1), states.flatten(0, 1).index_select(0, latest), amount]
        return torch.cat(summary, dim=1), attention


def _attend(attention: Tensor, values: Tensor, history: Tensor) -> Tensor:
    """Weighted sums of each index date's history, whose values are thus never copied per date."""
    n_histories, n_positions, size = values.shape
    # Index dates come grouped by history, so this counts from 0 within each.
    slot = torch.arange(len(history), device=history.device) - torch.searchsorted(history, history)
    n_slots = int(slot.max()) + 1
    slot += history * n_slots
    padded = attention.new_zeros(n_histories * n_slots, *attention.shape[1:]).index_copy(
        0, slot, attention
    )
    contexts = padded.view(n_histories, -1, n_positions).bmm(values)
    return contexts.view(-1, attention.shape[1], size).index_select(0, slot)


class Prediction(NamedTuple):
    drug_logits: Tensor
    log_hazards: Tensor
    attention: tuple[Tensor, Tensor]


class PropensityNetwork(nn.Module):
    """Predicts which drug was started, and the hazard of each endpoint."""

    centre: Tensor
    scale: Tensor
    decay: Tensor

    def __init__(self, baseline: Baseline, n_drugs: int, n_endpoints: int) -> None:
        super().__init__()
        n_codes, n_numbers = max(baseline.n_covariates, 1), len(baseline.number_names)
        for name, values in zip(("centre", "scale"), baseline.scaling, strict=True):
            self.register_buffer(name, torch.tensor(values))
        self.diagnoses = StreamReader(n_codes, DIAGNOSIS_SIZE, DIAGNOSIS_SLOPES)
        self.prescriptions = StreamReader(n_codes, PRESCRIPTION_SIZE, PRESCRIPTION_SLOPES)
        bin_ends = torch.tensor([*RECENCY_DAYS, 3 * RECENCY_DAYS[-1]])[:, None]
        self.register_buffer("decay", (-bin_ends / torch.tensor(DECAY_DAYS)).exp())
        self.linear_path = nn.Parameter(
            torch.randn(n_codes, len(DECAY_DAYS), LINEAR_PATH_SIZE) / 100
        )
        n_direct = LINEAR_PATH_SIZE + n_numbers
        n_inputs = self.diagnoses.n_outputs + self.prescriptions.n_outputs + n_direct
        self.hidden = nn.Linear(n_inputs, HIDDEN_SIZE)
        self.sizes = [n_drugs, n_endpoints]
        self.output = nn.Linear(HIDDEN_SIZE + n_direct, n_drugs + n_endpoints)

    def forward(self, batch: Batch) -> Prediction:
        diagnoses, diagnosis_attention = self.diagnoses(batch.diagnoses)
        prescriptions, prescription_attention = self.prescriptions(batch.prescriptions)
        linear = functional.embedding_bag(
            batch.flags,
            (self.decay @ self.linear_path).flatten(0, 1),
            batch.flag_offsets,
            mode="sum",
            include_last_offset=True,
        )
        direct = torch.cat([linear, (batch.numbers - self.centre) / self.scale], dim=1)
        hidden = self.hidden(torch.cat([diagnoses, prescriptions, direct], dim=1)).relu()
        drug_logits, log_hazards = self.output(torch.cat([hidden, direct], dim=1)).split(
            self.sizes, 1
        )
        return Prediction(drug_logits, log_hazards, (diagnosis_attention, prescription_attention))
