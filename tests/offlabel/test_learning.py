from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from reindicate.errors import ReindicateError
from reindicate.evidence.offlabel.ablation import FEATURE_SETS, choose_and_test, measure
from reindicate.evidence.offlabel.classifiers import Svm, fit_platt
from reindicate.evidence.offlabel.labelled_pairs import draw_labelled_pairs
from reindicate.evidence.offlabel.learning import Learner, Setup
from reindicate.evidence.offlabel.prior_features import PRIOR_FEATURES, TRAIT_KINDS, PriorKnowledge
from reindicate.study.offlabel import OffLabel

SHAPE = (120, 60)


def learner(known, in_use):
    """Only the pairs in use stand out in the data."""
    random = np.random.default_rng(1)
    names = set(FEATURE_SETS["extended"]) - set(PRIOR_FEATURES)
    empirical = {name: random.random(SHAPE, np.float32) for name in sorted(names)}
    empirical["n_comentioned"] += 20 * in_use
    traits = {kind: sparse.csr_array(random.random((120, 9)) < 0.3) for kind in TRAIT_KINDS}
    hierarchy = np.zeros((60, 60), bool)
    return Learner(empirical, PriorKnowledge(known, known, ~known & known, traits, hierarchy), 0)


def regular_uses(per_drug):
    """Random, but with the same number for every drug, which leaving one out would give away."""
    order = np.random.default_rng(0).random(SHAPE).argsort(axis=1)
    return order < per_drug


def test_negatives_are_four_to_one_unknown_and_as_frequent():
    random = np.random.default_rng(0)
    patients = np.arange(1, 301) ** 2
    uses = random.random((300, 300)) < np.outer(patients, patients) / patients[-1] ** 2 / 20
    listed_elsewhere = random.random(uses.shape) < 0.05
    labelled = draw_labelled_pairs(uses, listed_elsewhere, patients, patients, seed=0)
    negatives = labelled.where(~labelled.is_use)
    assert negatives.as_flags(uses.shape).sum() == 4 * uses.sum()
    assert not (negatives.as_flags(uses.shape) & (uses | listed_elsewhere)).any()
    for items in (labelled.drugs, labelled.indications):
        deciles = [
            np.quantile(items[labelled.is_use == is_use], [0.1, 0.5, 0.9]) for is_use in (0, 1)
        ]
        assert deciles[0] == pytest.approx(deciles[1], abs=5)


def test_matrix_scoring_equals_libsvm():
    random = np.random.default_rng(0)
    rows, others = random.exponential(size=(2, 400, 3)).astype(np.float32)
    svm = Svm(rows, rows[:, 0] + random.normal(size=400) > 2, ["n_a", "b", "c"])
    assert svm.score(others) == pytest.approx(
        svm.machine.decision_function(svm.scaled(others)), abs=1e-3
    )


def test_platt_recovers_the_sigmoid_behind_the_labels():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    platt = fit_platt(scores, random.random(20_000) < expit(2 * scores - 1))
    assert platt(np.array([-1.0, 0.5, 2.0])) == pytest.approx(expit([-3, 0, 3]), abs=0.02)


def test_uses_that_nothing_predicts_test_no_better_than_chance():
    known = regular_uses(per_drug=8)
    setups = [Setup("boosting", FEATURE_SETS["extended"], fold) for fold in range(3)]
    fits = learner(known, in_use=np.zeros(SHAPE)).fit(setups)
    assert np.mean([measure(fit)["auc"] for fit in fits]) == pytest.approx(0.5, abs=0.06)


def test_tested_pairs_cannot_reach_the_model():
    known = regular_uses(per_drug=4)
    first = learner(known, known)
    second = learner(known, known)
    tested = first.labelled.where(first.labelled.fold == 0).as_flags(SHAPE)
    second._knowledge = replace(first._knowledge, known=known ^ tested, reference=tested)
    setup = Setup("svm", FEATURE_SETS["extended"], 0)
    assert np.array_equal(first.fit([setup])[0].scores, second.fit([setup])[0].scores)


@pytest.mark.parametrize("per_drug", [1, 3])
def test_unlisted_uses_are_found_even_if_drawn_as_negatives(per_drug):
    known = regular_uses(per_drug)
    negatives = learner(known, known).labelled
    hidden = negatives.where(~negatives.is_use & (np.arange(len(negatives)) % 150 == 0))
    hidden = hidden.as_flags(SHAPE)
    model = learner(known, known | hidden)
    choice = choose_and_test(model, OffLabel(ablation=False))
    found = model.probabilities(choice.classifier, choice.features) >= 0.95
    assert model.has_priors == (per_drug > 1)
    assert np.array_equal(found & ~known, hidden)


def test_the_papers_recipe_can_be_asked_for():
    known = regular_uses(per_drug=3)
    model = learner(known, known)
    choice = choose_and_test(model, OffLabel(classifier="svm", features="paper", ablation=False))
    assert choice.table["feature_set", "classifier", "n_features"].rows() == [
        ("all 24", "svm", 24),
        ("data alone", "svm", 9),
        ("tables alone", "svm", 15),
    ]
    probability = model.probabilities(choice.classifier, choice.features)
    assert np.array_equal(probability > 0.5, known)


def test_too_few_known_uses_are_refused():
    known = np.zeros(SHAPE, bool)
    known[0, :3] = True
    with pytest.raises(ReindicateError, match="only 3 known uses"):
        learner(known, known)
