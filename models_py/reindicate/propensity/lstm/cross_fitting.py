"""Score each fold's people with the network that never saw them."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from reindicate.estimators.arrays import Array
from reindicate.propensity.attention import AttentionTally
from reindicate.propensity.batches import make_batches, similar_lengths
from reindicate.propensity.lstm.network import EXCLUDED, PropensityNetwork
from reindicate.propensity.lstm.training import drugs_taken, train_network, use_device
from reindicate.propensity.training_data import N_FOLDS, TrainingData
from reindicate.runners import Progress, Runner

PEOPLE_PER_BATCH = 256
N_PRESCRIBING_AXES = 8
PEOPLE_FOR_AXES = 2000
# Index dates per fold whose attention is tallied.
ATTENTION_SAMPLE = 60_000

# Torch calls its sparse tensors "beta" once in a process. That once is spent here, in silence.
with warnings.catch_warnings(action="ignore"):
    torch.zeros(1, 1).to_sparse_csr()


@dataclass(frozen=True)
class TrialArms:
    members: sparse.csr_array
    """Index dates by trials: the position of the pair in the list of all trial members."""
    user_drugs: Array
    """Trials by ingredient exposures: whose probabilities add up to the users'."""
    comparator_drugs: Array


@dataclass(frozen=True)
class NetworkScores:
    member_logits: Array
    """log p(the trial's drug) / p(its comparators), for each member of each trial."""
    prescribing_axes: Array
    """Index dates by the main directions in which predicted prescribing varies."""
    log_hazards: Array
    """Endpoints by index dates."""
    attention: AttentionTally


@dataclass(frozen=True)
class _Job:
    data: TrainingData
    arms: TrialArms
    device: str


def cross_fit(
    data: TrainingData, arms: TrialArms, device: str, runner: Runner, progress: Progress
) -> NetworkScores:
    job = _Job(data, arms, device)
    networks, sample_logits = zip(*runner(_train, job, range(N_FOLDS)), strict=True)
    progress(0.7)
    axes = _prescribing_axes(sample_logits)
    n_rows = len(data.drug)
    member_logits = np.zeros(arms.members.nnz, np.float32)
    prescribing_axes = np.zeros((n_rows, axes.shape[1]), np.float32)
    log_hazards = np.zeros((len(data.is_event), n_rows), np.float32)
    attention = AttentionTally.empty(data)
    tasks = [(fold, network, axes) for fold, network in enumerate(networks)]
    for rows, scores in runner(_score, job, tasks):
        member_logits[arms.members[rows].data] = scores.member_logits
        prescribing_axes[rows], log_hazards[:, rows] = scores.prescribing_axes, scores.log_hazards
        attention.merge(scores.attention)
    return NetworkScores(member_logits, prescribing_axes, log_hazards, attention)


def _train(job: _Job, fold: int) -> tuple[PropensityNetwork, torch.Tensor]:
    """The fold's network, and its drug logits for a sample of people that all folds share."""
    data = job.data
    network = train_network(data, fold, job.device)
    rows = np.flatnonzero(data.person % (1 + data.person.max() // PEOPLE_FOR_AXES) == 0)
    groups = similar_lengths(data.histories, rows, PEOPLE_PER_BATCH)
    batches = make_batches(data.histories, data.baseline, groups, torch.device("cpu"))
    with torch.no_grad():
        return network, torch.cat([network(batch).drug_logits for batch in batches])


def _prescribing_axes(logits: tuple[torch.Tensor, ...]) -> torch.Tensor:
    """Principal components of the drug logits, which mean the same in every fold's network."""
    n_rows, n_drugs = logits[0].shape
    # Adding a constant to every logit changes nothing, so that direction is projected out.
    level = torch.eye(n_drugs) - 1 / n_drugs
    first, second = ((each - each.mean(dim=0)) @ level for each in logits[:2])
    # The covariance between two folds' networks holds their signal and not their noise.
    shared = first.T @ second / n_rows
    axes = level @ torch.linalg.eigh(shared + shared.T).eigenvectors[:, -N_PRESCRIBING_AXES:]
    return axes / (first @ axes).square().mean(dim=0).sqrt().clamp(min=0.05)


@torch.inference_mode()
def _score(
    job: _Job, task: tuple[int, PropensityNetwork, torch.Tensor]
) -> tuple[Array, NetworkScores]:
    fold, network, axes = task
    data, device = job.data, use_device(job.device)
    network, axes = network.to(device), axes.to(device)
    arms = [
        torch.from_numpy(drugs.T).to(device, torch.float32)
        for drugs in (job.arms.user_drugs, job.arms.comparator_drugs)
    ]
    rows = data.held_out(fold)
    groups = similar_lengths(data.histories, rows, PEOPLE_PER_BATCH) if len(rows) else []
    attention = AttentionTally.empty(data)
    # Results are kept in arrays of their final size, so that the batches' memory is reused.
    rows = np.concatenate([rows[:0], *groups])
    member_logits = np.empty(np.diff(job.arms.members.indptr)[rows].sum(), np.float32)
    prescribing_axes = np.empty((len(rows), axes.shape[1]), np.float32)
    log_hazards = np.empty((len(rows), len(data.is_event)), np.float32)
    n_rows = n_members = 0
    for number, batch in enumerate(make_batches(data.histories, data.baseline, groups, device)):
        prediction = network(batch)
        is_taken = drugs_taken(data, batch)
        probability = prediction.drug_logits.masked_fill(is_taken, EXCLUDED).softmax(dim=1)
        logits = _member_logits(job.arms.members[batch.rows], probability, arms)
        member_logits[n_members : n_members + len(logits)] = logits
        done = slice(n_rows, n_rows + len(batch.rows))
        prescribing_axes[done] = (prediction.drug_logits @ axes).cpu().numpy()
        log_hazards[done] = prediction.log_hazards.cpu().numpy()
        n_rows, n_members = done.stop, n_members + len(logits)
        if number % (1 + len(rows) // ATTENTION_SAMPLE) == 0:
            attention.add(batch, prediction.attention, data.drug[batch.rows])
    return rows, NetworkScores(member_logits, prescribing_axes, log_hazards.T, attention)


def _member_logits(
    members: sparse.csr_array, probability: torch.Tensor, arms: list[torch.Tensor]
) -> Array:
    """Only the pairs that are members are computed: a small share of index dates by trials."""
    pattern = torch.sparse_csr_tensor(
        members.indptr,
        members.indices,
        torch.zeros(members.nnz),
        members.shape,
        device=probability.device,
        check_invariants=False,
    )
    users, comparators = (
        torch.sparse.sampled_addmm(pattern, probability, drugs).values() + 1e-7 for drugs in arms
    )
    return (users / comparators).log().cpu().numpy()
