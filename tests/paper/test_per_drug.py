from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.dense_network import DenseNetwork, dense_inputs
from benchmarks.per_drug import one_trial
from reindicate.propensity import fit_models
from reindicate.propensity.lstm_per_drug import training as per_drug
from reindicate.propensity.lstm_per_drug.network import PerDrugNetwork
from reindicate.propensity.lstm_per_drug.training import fit_per_drug, split_by_person
from reindicate.protocols import estimate_study
from tests.paper.conftest import changed

CPU = torch.device("cpu")


def as_dense(network, first_drug, n_codes):
    """The parameters of `network`, or their gradients, under the dense network's names."""

    def parameters(read):
        named = {
            name: read(value)
            for name, value in network.named_parameters()
            if name.startswith(("hidden", "output"))
        }
        for stream, codes in (
            ("diagnoses", slice(0, first_drug)),
            ("prescriptions", slice(first_drug, n_codes)),
        ):
            reader = getattr(network, stream)
            named[f"{stream}.embedding.weight"] = read(reader.embedding.weight)[codes].T
            for prefix, suffix, module in (
                ("lstm", "", reader.forwards),
                ("lstm", "_reverse", reader.backwards),
                ("attention", "", reader.relevance),
            ):
                for name, value in module.named_parameters():
                    named[f"{stream}.{prefix}.{name}{suffix}"] = read(value)
        return named

    return parameters


def test_outputs_and_gradients_match_the_equations_on_padded_tensors(cohorts):
    members = one_trial(cohorts, 12)
    # One index date is moved to before all history, so that it has no visits at all.
    day = members.histories.day.copy()
    day[members.rows[0]] = 0
    members = replace(members, histories=replace(members.histories, day=day))
    n_codes = len(cohorts.covariates)
    first_drug = int((cohorts.covariates["domain"] != "ingredient").sum())
    ages = members.baseline.numbers[members.rows, 0]
    torch.manual_seed(0)
    network = PerDrugNetwork(n_codes, ages.min(), ages.max())
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.15)
    parameters = as_dense(network, first_drug, n_codes)
    dense = DenseNetwork(first_drug, n_codes - first_drug)
    dense.load_state_dict(parameters(torch.detach))

    [(order, batch)] = members.batches(np.arange(48), np.random.default_rng(0), CPU)
    found = network(batch)[0].sigmoid()
    expected = dense(*dense_inputs(members, first_drug))[order]
    assert expected.std() > 0.01
    torch.testing.assert_close(found, expected)
    for propensity in (found, expected):
        is_user = torch.from_numpy(members.is_user[order]).float()
        torch.nn.functional.binary_cross_entropy(propensity, is_user).backward()
    torch.testing.assert_close(
        parameters(lambda value: value.grad),
        {name: value.grad for name, value in dense.named_parameters()},
    )


def test_people_are_split_70_10_20_and_extra_comparators_only_scored(cohorts):
    person = np.repeat(np.arange(20_000), 2)
    members = replace(one_trial(cohorts, 1), person=person, is_user=np.arange(40_000) % 10 == 0)
    training, validation, shift = split_by_person(members, np.random.default_rng(0))
    assert not set(person[training]) & set(person[validation])
    assert [len(training), len(validation)] == pytest.approx([11_200, 1_600], rel=0.06)
    assert members.is_user[training].mean() == pytest.approx(0.25, abs=0.015)
    assert np.exp(shift) == pytest.approx(1 / 3)


def test_the_best_balanced_epoch_is_kept_and_the_seed_repeats_it(cohorts, monkeypatch):
    def fit(*imbalances):
        scripted = iter(imbalances)
        monkeypatch.setattr(per_drug, "N_EPOCHS", len(imbalances))
        monkeypatch.setattr(per_drug, "_imbalance", lambda *_: next(scripted))
        return fit_per_drug(one_trial(cohorts, 30), (0,), "cpu").logit

    second_of_three = fit(3, 1, 2)
    assert second_of_three == pytest.approx(fit(3, 1), abs=1e-5)
    assert second_of_three != pytest.approx(fit(3, 2, 1), abs=1e-3)


@pytest.mark.parametrize("protocol", ["new_user", "liu2021"])
def test_either_protocol_estimates_with_it(cohorts, study, protocol, monkeypatch):
    monkeypatch.setattr(per_drug, "N_EPOCHS", 1)
    members = one_trial(cohorts, 60)
    small = replace(
        cohorts,
        trials=[replace(cohorts.trials[0], members=slice(0, len(members.rows)))],
        member_rows=members.rows,
        member_is_user=members.is_user,
        member_days_on_treatment=cohorts.protocol_days[members.rows],
    )
    study = changed(
        study,
        design={"protocol": protocol, "redraws": 2},
        analysis={"propensity": ["lstm_per_drug"]},
    )
    tables = estimate_study(small, fit_models(small, study), study)
    [row] = tables["effect_estimates"].rows(named=True)
    assert row["propensity_model"] == "lstm_per_drug"
    assert row["iptw_risk_difference"] != pytest.approx(row["crude_risk_difference"], abs=1e-6)
    by_time = tables["attention"].filter(kind="time", stream="diagnoses")
    assert by_time["attention_share"].sum() == pytest.approx(1)


def test_it_learns_who_is_prescribed_the_drug(cohorts):
    members = one_trial(cohorts, 200)
    fit = fit_per_drug(members, (0,), "cpu")
    training, validation, _ = split_by_person(members, np.random.default_rng((0,)))
    held_out = np.setdiff1d(np.arange(len(members.rows)), np.append(training, validation))
    assert roc_auc_score(members.is_user[held_out], fit.logit[held_out]) > 0.6
