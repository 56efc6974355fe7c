"""Train one fold's network."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Array
from reindicate.propensity.batches import make_batches, similar_lengths
from reindicate.propensity.lstm.network import EXCLUDED, PropensityNetwork
from reindicate.propensity.optimiser import Optimiser
from reindicate.propensity.training_data import N_FOLDS, TrainingData
from reindicate.runners import available_cores, tasks_on_this_machine

PEOPLE_PER_BATCH = 64
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.1
# Past a few hundred updates, a third pass only memorises.
MIN_EPOCHS, MAX_EPOCHS, ENOUGH_UPDATES = 2, 4, 500
MAX_THREADS_PER_FOLD = 4

_SEEDING = threading.Lock()


class Labels(NamedTuple):
    drug: Tensor
    is_taken: Tensor
    is_event: Tensor
    time_at_risk: Tensor


def use_device(setting: str) -> torch.device:
    """Choose the device, and keep the folds from competing for cores."""
    if setting == "cuda" and not torch.cuda.is_available():
        raise ReindicateError("study.yml: analysis.device is cuda, but no GPU was found; use auto")
    n_cores = available_cores() // max(N_FOLDS, tasks_on_this_machine.get())
    torch.set_num_threads(min(max(n_cores, 1), MAX_THREADS_PER_FOLD))
    return torch.device("cuda" if setting != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For making a network: torch's generator is shared by all threads, and by the caller."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def drugs_taken(data: TrainingData, rows: Array, device: torch.device) -> Tensor:
    """Drugs filled before or with the one started, which therefore could not have been chosen."""
    seen = data.baseline.last_seen[rows][:, data.drug_covariates]
    return torch.from_numpy(seen.toarray() > 0).to(device)


def train_network(data: TrainingData, fold: int, device_setting: str) -> PropensityNetwork:
    device = use_device(device_setting)
    rows = data.training(fold)
    network = _new_network(data, rows, fold).to(device)
    if not len(rows):
        return network.cpu()
    groups = similar_lengths(data.histories, rows, PEOPLE_PER_BATCH)
    batches = list(make_batches(data.histories, data.baseline, groups, device))
    labels = [_labels(data, batch.rows, device) for batch in batches]
    epochs = min(max(round(ENOUGH_UPDATES / len(batches)), MIN_EPOCHS), MAX_EPOCHS)
    rng = np.random.default_rng([data.seed, fold])
    order = np.concatenate([rng.permutation(len(batches)) for _ in range(epochs)])

    optimiser = Optimiser(network, WEIGHT_DECAY)
    rows_per_batch = len(rows) / len(batches)
    for step, chosen in enumerate(order):
        done = (step + 0.5) / len(order)
        learning_rate = LEARNING_RATE * min(done / 0.1, (1 - done) / 0.9)
        prediction, label = network(batches[chosen]), labels[chosen]
        available = prediction.drug_logits.masked_fill(label.is_taken, EXCLUDED)
        choice = functional.cross_entropy(available, label.drug, reduction="sum")
        log_hazards = prediction.log_hazards.clamp(max=5)
        hazards = (label.time_at_risk * log_hazards.exp() - label.is_event * log_hazards).sum()
        optimiser.step((choice + hazards) / rows_per_batch, learning_rate)
    return network.cpu()


def _new_network(data: TrainingData, rows: Array, fold: int) -> PropensityNetwork:
    """Seeded, and already predicting how common each drug and endpoint is."""
    with seeded(data.seed * N_FOLDS + fold):
        network = PropensityNetwork(data.baseline, data.n_drugs, len(data.is_event))
    starts = np.bincount(data.drug[rows], minlength=data.n_drugs) + 1
    time = data.days_at_risk[:, rows].sum(axis=1) / data.horizon + 1
    rates = (data.is_event[:, rows].sum(axis=1) + 0.5) / time
    network.output.bias.data[:] = torch.from_numpy(np.log(np.append(starts / starts.mean(), rates)))
    return network


def _labels(data: TrainingData, rows: Array, device: torch.device) -> Labels:
    return Labels(
        torch.from_numpy(data.drug[rows]).to(device, torch.int64),
        drugs_taken(data, rows, device),
        torch.from_numpy(data.is_event[:, rows].T).to(device, torch.float32),
        torch.from_numpy(data.days_at_risk[:, rows].T / data.horizon).to(device, torch.float32),
    )
