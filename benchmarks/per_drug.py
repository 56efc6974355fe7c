"""What reproducing the paper costs, on simulated claims.

One `lstm_per_drug` fit against the same network on dense padded tensors, and a
`liu2021` screen with its 50 redraws against a default screen.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.dense_network import DenseNetwork, dense_inputs
from reindicate.propensity.cohorts import Cohorts
from reindicate.propensity.lstm_per_drug import training as per_drug
from reindicate.propensity.lstm_per_drug.training import Members, fit_per_drug, split_by_person
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder, load_study, parse_study
from reindicate.warehouse import connect

Timing = tuple[float, float]


def timed(work: Callable[[], object]) -> Timing:
    """Wall and processor seconds."""
    before = _clocks()
    work()
    wall, processor = _clocks() - before
    return wall, processor


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def screen(folder: StudyFolder) -> None:
    command = [sys.executable, "-m", "reindicate_flows", "screen", str(folder.study_file)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def under_liu2021(folder: StudyFolder, root: Path) -> StudyFolder:
    """The same files and study in a fresh folder, so that nothing built is reused."""
    study = load_study(folder.study_file).model_dump(mode="json", exclude_none=True)
    for key in ("path", "vocabulary"):
        study["source"][key] = str(folder.root / study["source"][key])
    study["design"]["protocol"] = "liu2021"
    root.mkdir()
    (root / "study.yml").write_text(json.dumps(study))
    return StudyFolder.of(root)


def one_trial(cohorts: Cohorts, n_users: int) -> Members:
    trial, rng = cohorts.trials[0], np.random.default_rng(0)
    rows, is_user = cohorts.member_rows[trial.members], cohorts.member_is_user[trial.members]
    users = rng.permutation(rows[is_user])[:n_users]
    chosen = np.append(users, rng.permutation(rows[~is_user])[: 3 * len(users)])
    assert cohorts.histories_with_refills
    return Members(
        cohorts.baseline,
        cohorts.histories_with_refills,
        chosen,
        cohorts.person[chosen],
        np.arange(len(chosen)) < len(users),
        trial.exposure.ingredient_covariates,
    )


def fit_dense(members: Members, inputs: tuple[Tensor, Tensor, Tensor]) -> None:
    """The same passes as `fit_per_drug`, less its balance and attention summaries."""
    rng = np.random.default_rng(0)
    training, validation, _ = split_by_person(members, rng)
    network = DenseNetwork(inputs[0].shape[2], inputs[1].shape[2])
    optimiser = torch.optim.Adam(network.parameters(), per_drug.LEARNING_RATE)
    is_user = torch.from_numpy(members.is_user).float()

    def batches(positions: np.ndarray) -> tuple[Tensor, ...]:
        return torch.from_numpy(positions).split(per_drug.BATCH_SIZE)

    @torch.no_grad()
    def score(positions: np.ndarray) -> None:
        for batch in batches(positions):
            network(*(each[batch] for each in inputs))

    for _ in range(per_drug.N_EPOCHS):
        for batch in batches(rng.permutation(training)):
            optimiser.zero_grad()
            propensity = network(*(each[batch] for each in inputs))
            functional.binary_cross_entropy(propensity, is_user[batch]).backward()
            optimiser.step()
        score(validation)
    score(np.arange(len(is_user)))


def time_fits(folder: StudyFolder, n_users: int) -> tuple[Timing, Timing]:
    study = parse_study({"name": "one fit", "analysis": {"propensity": "lstm_per_drug"}})
    with connect(folder, read_only=True) as connection:
        cohorts = load_cohorts(connection, study)
    members = one_trial(cohorts, n_users)
    # Writing the dense tensors is left out of their time.
    inputs = dense_inputs(members, int((cohorts.covariates["domain"] != "ingredient").sum()))
    # The first optimiser of a process imports much of torch.
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
    ragged = timed(lambda: fit_per_drug(members, (0,), "cpu"))
    return ragged, timed(lambda: fit_dense(members, inputs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="only check that it runs")
    n_people, n_drugs, n_users = (2_000, 8, 25) if parser.parse_args().small else (30_000, 40, 500)
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        folder = simulate(root / "default", Settings(people=n_people, drugs=n_drugs, effects=True))
        reproduction = under_liu2021(folder, root / "liu2021")
        default, liu2021 = timed(lambda: screen(folder)), timed(lambda: screen(reproduction))
        ragged, dense = time_fits(folder, n_users)
    print("| Work | Seconds | Processor seconds | Ratio |\n| --- | --: | --: | --: |")
    for name, (wall, processor), base in [
        (f"One `lstm_per_drug` fit, {4 * n_users:,} people", ragged, ragged),
        ("The same on dense padded tensors", dense, ragged),
        (f"Default screen, {n_people:,} people and {n_drugs} drugs", default, default),
        ("The same under `liu2021`, 50 redraws", liu2021, default),
    ]:
        print(f"| {name} | {wall:.1f} | {processor:.1f} | {wall / base[0]:.1f} |")


if __name__ == "__main__":
    main()
