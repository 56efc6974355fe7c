"""Train one fold's network."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reindicate.errors import ReindicateError
from reindicate.estimators.arrays import Array
from reindicate.propensity.batches import Batch, make_batches, similar_lengths
from reindicate.propensity.lstm.network import EXCLUDED, Prediction, PropensityNetwork
from reindicate.propensity.optimiser import Optimiser
from reindicate.propensity.training_data import N_FOLDS, TrainingData
from reindicate.runners import available_cores, tasks_on_this_machine

# Larger batches are quicker, and learn as much once a cohort still fills plenty of them.
PEOPLE_PER_BATCH, PLENTY_OF_BATCHES = (96, 160), 500
LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.1
# Everyone is read once. A small cohort is read again, until the network has had enough updates.
ENOUGH_UPDATES, MAX_EPOCHS = 180, 4
MAX_THREADS_PER_FOLD = 4

_SEEDING = threading.Lock()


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


def drugs_taken(data: TrainingData, batch: Batch) -> Tensor:
    """Drugs filled before or with the one started, which therefore could not have been chosen."""
    n_rows, flags = len(batch.rows), batch.flags
    is_taken = np.zeros((n_rows, data.n_drugs + 1), bool)
    row = np.repeat(np.arange(n_rows), np.diff(flags.offsets))
    is_taken[row, data.drug_of_flag[flags.codes]] = True
    return torch.from_numpy(is_taken[:, :-1]).to(batch.numbers.device)


def people_per_batch(n_people: int) -> int:
    return int(np.clip(n_people / N_FOLDS / PLENTY_OF_BATCHES, *PEOPLE_PER_BATCH))


def train_network(data: TrainingData, fold: int, device_setting: str) -> PropensityNetwork:
    device = use_device(device_setting)
    rows = data.training(fold)
    network = _new_network(data, rows, fold).to(device)
    if not len(rows):
        return network.cpu()
    groups = similar_lengths(data.histories, rows, people_per_batch(data.person.max() + 1))
    order = _batch_order(len(groups), np.random.default_rng([data.seed, fold]))
    batches = make_batches(data.histories, data.baseline, [groups[each] for each in order], device)

    optimiser = Optimiser(network, WEIGHT_DECAY)
    rows_per_batch = len(rows) / len(groups)
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(order)
        learning_rate = LEARNING_RATE * min(done / 0.1, (1 - done) / 0.9)
        optimiser.step(_loss(data, batch, network(batch)) / rows_per_batch, learning_rate)
    return network.cpu()


def _batch_order(n_batches: int, rng: np.random.Generator) -> Array:
    """Batches come sorted by kind of person. Steps of the golden ratio keep any few in a row mixed.

    A shuffle leaves runs of one kind, and the hazards then lean towards the last of them.
    """
    places = (rng.random((MAX_EPOCHS, 1)) + np.arange(n_batches) * (5**0.5 - 1) / 2) % 1
    return places.argsort().argsort().ravel()[: max(n_batches, ENOUGH_UPDATES)]


def _new_network(data: TrainingData, rows: Array, fold: int) -> PropensityNetwork:
    """Seeded, and already predicting how common each drug and endpoint is."""
    with seeded(data.seed * N_FOLDS + fold):
        network = PropensityNetwork(data.baseline, data.n_drugs, len(data.is_event))
    starts = np.bincount(data.drug[rows], minlength=data.n_drugs) + 1
    time = data.days_at_risk[:, rows].sum(axis=1) / data.horizon + 1
    rates = (data.is_event[:, rows].sum(axis=1) + 0.5) / time
    network.output.bias.data[:] = torch.from_numpy(np.log(np.append(starts / starts.mean(), rates)))
    return network


def _loss(data: TrainingData, batch: Batch, prediction: Prediction) -> Tensor:
    """The negative log likelihood of the drugs started, and of each endpoint's constant hazard."""
    rows, device = batch.rows, batch.numbers.device
    drug = torch.from_numpy(data.drug[rows]).to(device, torch.int64)
    is_event, time_at_risk = (
        torch.from_numpy(each.T).to(device, torch.float32)
        for each in (data.is_event[:, rows], data.days_at_risk[:, rows] / data.horizon)
    )
    available = prediction.drug_logits.masked_fill(drugs_taken(data, batch), EXCLUDED)
    log_hazards = prediction.log_hazards.clamp(max=5)
    hazards = (time_at_risk * log_hazards.exp() - is_event * log_hazards).sum()
    return functional.cross_entropy(available, drug, reduction="sum") + hazards
