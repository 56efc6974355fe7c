"""The paper's embeddings, two LSTMs, attention and prediction layers, for all drugs at once."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from reindicate.propensity.baseline import RECENCY_DAYS, Baseline
from reindicate.propensity.batches import VISITS_PER_STEP, Batch, Visits

DIAGNOSIS_SIZE = 16
PRESCRIPTION_SIZE = 8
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
# Attention is an average, and so cannot count. Visits are also added up, fading over this span.
TOTAL_FADE_DAYS = 365
# The totals level off here, so that a person with very many visits gets no extreme prediction.
MAX_TOTAL = 4


class VisitEmbedding(nn.Module):
    """A linear map of each visit's multi-hot codes."""

    def __init__(self, n_codes: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(max(n_codes, 1), size) / 20)

    def of(self, visits: Visits) -> Tensor:
        return visits.bags.sums(self.weight).view(*visits.day.shape, -1)


class Slots(NamedTuple):
    """Index dates laid out by history, so that a history's values are never copied per date."""

    row: Tensor
    """Histories by slots: the index date in each. A history with fewer repeats its last."""
    slot: Tensor
    """Each index date's place in the flattened `row`."""

    @classmethod
    def of(cls, history: Tensor) -> "Slots":
        """Index dates come grouped by history."""
        n_rows = history.bincount()
        first = n_rows.cumsum(0) - n_rows
        slots = torch.arange(int(n_rows.max()), device=history.device)
        place = torch.arange(len(history), device=history.device) - first[history]
        return cls(
            first[:, None] + slots.minimum(n_rows[:, None] - 1), history * len(slots) + place
        )

    def by_index_date(self, values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, self.slot)


class Reading(NamedTuple):
    """What each index date takes from one stream, by history and slot."""

    summary: Tensor
    """Of the visits that each head attends to."""
    total: Tensor
    """Of all its visits, with the older ones faded."""
    attention: Tensor


class StreamReader(nn.Module):
    """Runs forward over each history once; each index date then attends to its own past."""

    def __init__(self, n_codes: int, size: int, slopes: tuple[float, ...]) -> None:
        super().__init__()
        self.embedding = VisitEmbedding(n_codes, size)
        self.duration = nn.Parameter(torch.randn(size) / 100)
        self.lstm = nn.LSTM(size, size, batch_first=True)
        self.relevance = nn.Linear(size, len(slopes), bias=False)
        self.slopes = nn.Parameter(torch.tensor(slopes)[:, None])
        self.summary_size = len(slopes) * (size + 1)
        # Forget gates start open, over spans from a couple of steps to dozens.
        self.lstm.get_parameter("bias_ih_l0").data[size : 2 * size] = torch.linspace(0, 3, size)

    def forward(self, visits: Visits, slots: Slots) -> Reading:
        values = self._values(visits)
        # From here on, tensors are histories by slots by heads by positions.
        days = functional.embedding(slots.row, visits.days_before)[:, :, None]
        is_future, days = (days < 0).float(), days.clamp(min=0)
        distance = (days / 30 + 1).log()
        distance[..., 0] = EMPTY_VISIT_DISTANCE
        relevance = self.relevance(values).transpose(1, 2).contiguous()[:, None]
        scores = torch.addcmul(is_future * EXCLUDED, -self.slopes, distance) + relevance
        attention = scores.softmax(dim=3)
        fading = (days / -TOTAL_FADE_DAYS).exp() * (1 - is_future)
        weights = torch.cat([attention, fading], dim=2)
        sums = weights.flatten(1, 2).bmm(values).view(*slots.row.shape, -1)
        contexts, total = sums.split(attention.shape[2] * values.shape[2], dim=2)
        # The less attention that the empty visit gets, the more real visits there were.
        amount = (attention[..., 0] + 1e-6).log() / 3
        summary = torch.cat([contexts, amount], dim=2)
        return Reading(summary, (total / MAX_TOTAL).tanh() * MAX_TOTAL, attention.detach())

    def _values(self, visits: Visits) -> Tensor:
        """Each visit's embedding, plus the LSTM's state before the step that holds the visit."""
        embedded = self.embedding.of(visits).unflatten(1, (-1, VISITS_PER_STEP))
        step_ends = visits.day[:, VISITS_PER_STEP - 1 :: VISITS_PER_STEP, None]
        step_days = step_ends.diff(dim=1, prepend=visits.day[:, :1, None])
        states = self.lstm(torch.addcmul(embedded.sum(dim=2), step_days.log1p(), self.duration))[0]
        before = functional.pad(states, (0, 0, 1, -1))
        return (embedded + before[:, :, None]).flatten(1, 2)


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
        n_direct = LINEAR_PATH_SIZE + n_numbers + DIAGNOSIS_SIZE + PRESCRIPTION_SIZE
        n_inputs = self.diagnoses.summary_size + self.prescriptions.summary_size + n_direct
        self.hidden = nn.Linear(n_inputs, HIDDEN_SIZE)
        self.sizes = [n_drugs, n_endpoints]
        self.output = nn.Linear(HIDDEN_SIZE + n_direct, n_drugs + n_endpoints)

    def forward(self, batch: Batch) -> Prediction:
        slots = Slots.of(batch.diagnoses.history)
        diagnoses = self.diagnoses(batch.diagnoses, slots)
        prescriptions = self.prescriptions(batch.prescriptions, slots)
        summaries = torch.cat([diagnoses.summary, prescriptions.summary], dim=2)
        totals = torch.cat([diagnoses.total, prescriptions.total], dim=2)
        linear = batch.flags.sums((self.decay @ self.linear_path).flatten(0, 1))
        numbers = (batch.numbers - self.centre) / self.scale
        direct = torch.cat([linear, slots.by_index_date(totals), numbers], dim=1)
        hidden = self.hidden(torch.cat([slots.by_index_date(summaries), direct], dim=1)).relu()
        drug_logits, log_hazards = self.output(torch.cat([hidden, direct], dim=1)).split(
            self.sizes, 1
        )
        attention = (
            slots.by_index_date(diagnoses.attention),
            slots.by_index_date(prescriptions.attention),
        )
        return Prediction(drug_logits, log_hazards, attention)
