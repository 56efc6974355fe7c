"""Train the paper's network on one trial, as the paper does."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import special
from torch.nn import functional

from reindicate.estimators.arrays import Array
from reindicate.estimators.weights import propensity_weights
from reindicate.propensity.attention import STREAMS, AttentionTally
from reindicate.propensity.baseline import N_RECENCY_BINS, Baseline
from reindicate.propensity.batches import Batch, make_batches
from reindicate.propensity.histories import Histories, Stream
from reindicate.propensity.lstm.training import seeded, use_device
from reindicate.propensity.lstm_per_drug.network import PerDrugNetwork
from reindicate.propensity.optimiser import Optimiser
from reindicate.propensity.paper_balance import COMPARATORS_PER_USER, paper_smd

BATCH_SIZE = 50
LEARNING_RATE = 0.001
N_EPOCHS = 10
# The remaining 20% of people are only scored.
TRAINING_SHARE, VALIDATION_SHARE = 0.7, 0.1
# Batches hold histories of similar length. This much noise makes them differ between epochs.
LENGTH_JITTER = 0.05


@dataclass(frozen=True)
class Members:
    """The index dates of one trial. Methods take positions among them."""

    baseline: Baseline
    histories: Histories
    rows: Array
    person: Array
    is_user: Array
    own_covariates: list[int]

    @cached_property
    def lengths(self) -> Array:
        """Streams by members: the visits that each one's index date sees."""
        history, day = self.histories.history[self.rows], self.histories.day[self.rows]
        diagnoses = _visits_by(self.histories.diagnoses, history, day)
        return np.stack([diagnoses, _visits_by(self.histories.prescriptions, history, day - 1)])

    def batches(
        self, positions: Array, rng: np.random.Generator, device: torch.device
    ) -> Iterator[tuple[Array, Batch]]:
        """Bands of one stream's length, cut up by the other's, so that neither pads much."""
        jitter = rng.lognormal(sigma=LENGTH_JITTER, size=(2, len(positions)))
        diagnoses, prescriptions = (self.lengths[:, positions] + 1) * jitter
        band_size = BATCH_SIZE * max(math.isqrt(len(positions) // BATCH_SIZE // 2), 1)
        band = (-prescriptions).argsort().argsort() // band_size
        ordered = positions[np.lexsort((diagnoses, band))]
        starts = rng.permutation(np.arange(0, len(ordered), BATCH_SIZE))
        groups = [ordered[start : start + BATCH_SIZE] for start in starts]
        rows = [self.rows[group] for group in groups]
        return zip(groups, make_batches(self.histories, self.baseline, rows, device), strict=True)


@dataclass(frozen=True)
class PerDrugFit:
    logit: Array
    """Of being a user, for every member."""
    attention: AttentionTally
    """Of the users, as one exposure."""


def fit_per_drug(members: Members, seed: Sequence[int], device_setting: str) -> PerDrugFit:
    """Both arms must have members."""
    device, rng = use_device(device_setting), np.random.default_rng(seed)
    training, validation, logit_shift = split_by_person(members, rng)
    ages = members.baseline.numbers[members.rows, 0]
    with seeded(int(rng.integers(2**62))):
        network = PerDrugNetwork(members.baseline.n_covariates, ages.min(), ages.max()).to(device)
    optimiser = Optimiser(network)
    is_user = torch.from_numpy(members.is_user).to(device, torch.float32)
    best, least_imbalance = network, np.inf
    for _ in range(N_EPOCHS):
        for positions, batch in members.batches(training, rng, device):
            logit = network(batch)[0]
            loss = functional.binary_cross_entropy_with_logits(logit, is_user[positions])
            optimiser.step(loss, LEARNING_RATE)
        if 0 < members.is_user[validation].sum() < len(validation):
            logits = _score(network, members, validation, rng).logit
            imbalance = _imbalance(members, validation, logits)
            if imbalance < least_imbalance:
                best, least_imbalance = copy.deepcopy(network), imbalance
    fit = _score(best, members, np.arange(len(members.rows)), rng, with_attention=True)
    return PerDrugFit(fit.logit + np.float32(logit_shift), fit.attention)


def split_by_person(members: Members, rng: np.random.Generator) -> tuple[Array, Array, float]:
    """Training and validation positions, and what turns their logit into that of all members.

    Beyond the paper's three comparators per user, comparators are only scored.
    """
    people, person = np.unique(members.person, return_inverse=True)
    draw = (rng.permutation(len(people)) / len(people))[person]
    user_share = members.is_user.mean()
    sampled_share = min(COMPARATORS_PER_USER * np.exp(special.logit(user_share)), 1)
    is_sampled = members.is_user | (rng.random(len(person)) < sampled_share)
    is_validation = (draw >= TRAINING_SHARE) & (draw < TRAINING_SHARE + VALIDATION_SHARE)
    return (
        np.flatnonzero(is_sampled & (draw < TRAINING_SHARE)),
        np.flatnonzero(is_sampled & is_validation),
        float(np.log(sampled_share)),
    )


@torch.no_grad()
def _score(
    network: PerDrugNetwork,
    members: Members,
    positions: Array,
    rng: np.random.Generator,
    with_attention: bool = False,
) -> PerDrugFit:
    logits = np.zeros(len(members.rows), np.float32)
    shape = (len(STREAMS), 2, members.baseline.n_covariates + N_RECENCY_BINS)
    by_arm = AttentionTally(np.zeros(shape), np.zeros(shape, np.int32))
    for group, batch in members.batches(positions, rng, network.output.weight.device):
        logit, attention = network(batch)
        logits[group] = logit.cpu().numpy()
        if with_attention:
            by_arm.add(batch, attention, members.is_user[group].astype(np.intp))
    return PerDrugFit(logits[positions], AttentionTally(by_arm.share[:, 1], by_arm.n_people[:, 1]))


def _imbalance(members: Members, positions: Array, logit: Array) -> float:
    weights = propensity_weights(logit, members.is_user[positions], "ate")
    [smd] = paper_smd(members.baseline, members.rows[positions], members.own_covariates, weights)
    return float(np.abs(smd).mean())


def _visits_by(stream: Stream, history: Array, day: Array) -> Array:
    """How many visits each history has up to its day, by bisection of them all at once."""
    first = stream.visit_offsets[history]
    low, high = first.copy(), stream.visit_offsets[history + 1]
    while len(open_ended := np.flatnonzero(low < high)):
        middle = (low[open_ended] + high[open_ended]) // 2
        is_seen = stream.day[middle] <= day[open_ended]
        low[open_ended[is_seen]] = middle[is_seen] + 1
        high[open_ended[~is_seen]] = middle[~is_seen]
    return low - first
