"""What the same work costs elsewhere, and at this machine's limit."""

import time

import numpy as np
import pandas as pd
import torch
from causallib.estimation import IPW
from sklearn.linear_model import LogisticRegression

from benchmarks.dense_network import dense_inputs
from benchmarks.per_drug import fit_dense, one_trial
from reindicate.estimators.balance import count_unbalanced
from reindicate.estimators.weights import Weights
from reindicate.propensity.batches import VISITS_PER_STEP
from reindicate.propensity.logistic import Logistic
from reindicate.propensity.lstm.network import PropensityNetwork
from reindicate.propensity.lstm.training import ENOUGH_UPDATES, MAX_EPOCHS, people_per_batch
from reindicate.propensity.paper_balance import paper_smd
from reindicate.propensity.training_data import N_FOLDS
from reindicate.protocols.trials.weighting import (
    TrialContext,
    trial_population,
    weighted_population,
)
from reindicate.runners import available_cores, run_in_threads


def seconds(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def matrix_rate():
    """Floating-point operations a second, on all cores."""
    torch.set_num_threads(available_cores())
    square = torch.randn(2048, 2048)
    return 2 * 2048**3 / min(seconds(lambda: square @ square)[0] for _ in range(5))


def network_operations(cohorts):
    network = PropensityNetwork(cohorts.baseline, len(cohorts.exposures), len(cohorts.outcomes) + 3)
    histories = cohorts.histories

    def size(*modules):
        return sum(weights.numel() for module in modules for weights in module.parameters())

    products = len(cohorts.person) * size(network.hidden, network.output)
    products += cohorts.baseline.recency.nnz * network.linear_path.shape[2]
    for reader, stream in (
        (network.diagnoses, histories.diagnoses),
        (network.prescriptions, histories.prescriptions),
    ):
        products += len(stream.day) * (size(reader.lstm) / VISITS_PER_STEP + size(reader.relevance))
        products += int(stream.lengths[histories.history].sum()) * reader.relevance.weight.numel()
    n_people = cohorts.person.max() + 1
    n_batches = n_people / N_FOLDS / people_per_batch(n_people)
    epochs = min(max(ENOUGH_UPDATES / n_batches, 1), MAX_EPOCHS)
    # Each epoch goes forward, and twice that backward. Then everyone is scored once.
    return 2 * products * (3 * epochs * (N_FOLDS - 1) + 1)


def papers_fit(cohorts):
    """One of the paper's fits, for the trial of the median size, on all cores."""
    members = one_trial(cohorts, int(np.median(np.bincount(cohorts.exposure))))
    inputs = dense_inputs(members, int((cohorts.covariates["domain"] != "ingredient").sum()))
    torch.set_num_threads(available_cores())
    return seconds(lambda: fit_dense(members, inputs))[0]


def logistic_against_causallib(cohorts, study):
    """For each: seconds for all trials' weights and risks, and mean unbalanced covariates."""
    setting = TrialContext(cohorts, study, "logistic", Logistic(np.empty(0)))
    trials = [trial for trial in cohorts.trials if trial.role == "reported"]

    def ours(_, trial):
        population = weighted_population(trial_population(setting, trial))
        risks = population.weights.shares @ (cohorts.event_day[population.rows, 0] > 0)
        return population.rows, population.weights, risks

    our_seconds, fits = seconds(lambda: list(run_in_threads(ours, None, trials)))
    their_seconds, unbalanced = 0, []
    for trial, (rows, weights, _) in zip(trials, fits, strict=True):
        own = trial.exposure.ingredient_covariates
        flags = np.delete(cohorts.baseline.last_seen(rows).toarray() > 0, own, axis=1)
        # Making the dense frame is left out of their time.
        frame = pd.DataFrame(
            np.hstack([cohorts.baseline.standardised(rows)[:, :2], flags], dtype=float)
        )
        treated, outcome = pd.Series(weights.is_user * 1), pd.Series(cohorts.event_day[rows, 0] > 0)

        def theirs(frame=frame, treated=treated, outcome=outcome):
            model = IPW(LogisticRegression(max_iter=1000)).fit(frame, treated)
            propensity = model.compute_propensity(frame, treated, treatment_values=1)
            in_users = (propensity / (1 - propensity)).where(treated == 0, 1.0)
            model.estimate_population_outcome(frame, treated, outcome, w=in_users)
            return Weights(treated.to_numpy() == 1, in_users.to_numpy(), treated.to_numpy())

        taken, their_weights = seconds(theirs)
        their_seconds += taken
        smds = paper_smd(cohorts.baseline, rows, own, weights, their_weights)
        unbalanced.append([count_unbalanced(smd) for smd in smds])
    return (our_seconds, their_seconds), np.mean(unbalanced, axis=0)
