"""The methods' arithmetic, against plain implementations."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array, eye_array
from scipy.stats import entropy

from reindicate.evidence.literature import rankers, validation
from reindicate.evidence.literature.corpus import Corpus
from reindicate.evidence.literature.drug_map import embed
from reindicate.evidence.literature.profiles import Profiler, bootstrap, sample
from reindicate.evidence.literature.scores import hub_penalties
from reindicate.evidence.literature.topics import held_out_likelihood, train_topics
from reindicate.study.literature import Literature

N_DRUGS, N_DISEASES, N_OTHERS, N_ABSTRACTS = 12, 4, 14, 600
N_PROFILES = N_DRUGS + N_DISEASES


def as_sparse(values):
    return csr_array(np.asarray(values, np.float32))


def corpus_of(counts, uses):
    """Concepts 0 to 11 are drugs, and 12 to 15 diseases."""
    abstracts = as_sparse(counts[:, :N_PROFILES].T > 0)
    kinds = ["ingredient"] * N_DRUGS + ["disease"] * N_DISEASES
    profiles = pl.DataFrame({"kind": kinds, "n_abstracts": abstracts.sum(axis=1)})
    return Corpus(
        records=np.arange(len(counts)),
        concepts=pl.DataFrame(),
        ancestors=pl.DataFrame(),
        counts=as_sparse(counts),
        lineage=eye_array(counts.shape[1], dtype="f4", format="csr"),
        profiles=profiles.with_row_index("profile"),
        members=eye_array(N_PROFILES, counts.shape[1], dtype="f4", format="csr"),
        abstracts=abstracts,
        abstracts_with_subtypes=abstracts,
        shared=abstracts @ abstracts.T,
        uses=as_sparse(uses),
        contraindications=as_sparse(0 * uses),
        has_uses=True,
        related=as_sparse(np.diag([kind == "disease" for kind in kinds])),
    )


@pytest.fixture
def world():
    random = np.random.default_rng(0)
    counts = random.poisson(0.15, (N_ABSTRACTS, N_PROFILES + N_OTHERS))
    uses = np.zeros((N_PROFILES, N_PROFILES))
    drugs = np.arange(N_DRUGS)
    uses[drugs, N_DRUGS + drugs % N_DISEASES] = uses[0, N_DRUGS + 1] = 1
    return counts, uses, random.dirichlet(np.ones(5), N_ABSTRACTS).astype("f4")


def test_symmetric_kl_is_scipys():
    p, q = np.random.default_rng(0).dirichlet(np.full(50, 0.5), (2, 6)).astype("f4")
    expected = [[entropy(a, b, base=2) + entropy(b, a, base=2) for b in q] for a in p]
    np.testing.assert_allclose(rankers.symmetric_kl(p, q), expected, rtol=1e-5)
    paired = rankers.symmetric_kl(p, q, rankers.row_by_row)
    np.testing.assert_allclose(paired, np.diag(expected), rtol=1e-5)


def test_abstracts_that_name_both_cannot_change_a_tested_pair(world):
    counts, uses, shares = world
    profiler = Profiler(corpus_of(counts, uses), shares)
    before = validation.blind_pairs(profiler, Literature(), 0).signals
    names_both = (counts[:, 0] > 0) & (counts[:, N_DRUGS] > 0)
    shares[names_both] = [1, 0, 0, 0, 0]
    after = validation.blind_pairs(profiler, Literature(), 0).signals
    for name in before:
        assert after[name][0, 0] == pytest.approx(before[name][0, 0], rel=1e-5), name
    assert after["topics"][0, 2] != pytest.approx(before["topics"][0, 2])
    drug, disease = (shares[(counts[:, c] > 0) & ~names_both].mean(axis=0) for c in (0, N_DRUGS))
    divergence = entropy(drug, disease, base=2) + entropy(disease, drug, base=2)
    assert -after["topics"][0, 0] == pytest.approx(divergence, rel=1e-3)


def test_a_diseases_known_drugs_play_no_part_in_its_ranking(world):
    counts, uses, shares = world

    def scores(corpus):
        profiler = Profiler(corpus, shares)
        groups = np.arange(N_DRUGS), np.arange(N_DRUGS, N_PROFILES), rankers.used_diseases(corpus)
        profiles = (profiler.profiles(rows, corpus.abstracts[rows]) for rows in groups)
        return rankers.score("combined", rankers.signals(corpus, *profiles), np.array(True))

    corpus = corpus_of(counts, uses)
    uses[:, N_DRUGS] = 0
    known, hidden = scores(corpus), scores(replace(corpus, uses=as_sparse(uses)))
    np.testing.assert_allclose(known[:, 0], hidden[:, 0], atol=1e-4)
    assert not np.allclose(known[:, 1], hidden[:, 1], atol=0.01)


def test_the_tests_figures_on_a_case_worked_by_hand():
    # The first disease's drug stands alone; the second's is beaten by one outlier, and ties 8.
    closeness = np.zeros((10, 2), np.float32)
    closeness[0, 0] = closeness[5, 1] = 1
    is_known = np.zeros((10, 2), bool)
    is_known[0] = True
    signals = dict.fromkeys(rankers.WEIGHTS["combined"], closeness)
    pairs = validation.BlindPairs(
        np.arange(10),
        np.arange(2),
        signals,
        np.full((10, 2), 30.0),
        np.ones((10, 2), bool),
        is_known,
    )
    figures = validation.summarise(validation.run_trials(pairs, -1.5, 0))
    assert figures.filter(ranker="paper").row(0)[1:] == pytest.approx(
        (2, 0.5, (1 + 4 / 9) / 2, 18 / 20, (1 / 2 + 17 / 18) / 2, 1 / 2)
    )
    assert figures.filter(ranker="popularity")["top_1_share", "auc"].row(0) == pytest.approx(
        (0.1, 0.5)
    )


@pytest.mark.parametrize("draw", [sample, bootstrap])
def test_a_sample_is_capped_and_stays_within_the_profile(draw):
    abstracts = as_sparse([[1] * 30 + [0] * 10, [0] * 36 + [1] * 4, [0] * 40])
    drawn = draw(abstracts, 10, np.random.default_rng(0))
    assert drawn.sum(axis=1).tolist() == (drawn * abstracts).sum(axis=1).tolist() == [10, 4, 0]


def test_topics_are_recovered_repeatably_and_without_the_left_out():
    random = np.random.default_rng(0)
    true = np.kron(np.eye(3), np.full(5, 0.2))
    source = np.arange(300) % 3
    bags = np.array([random.multinomial(20, true[topic]) for topic in source])
    left_out = np.arange(300) >= 270
    counts = as_sparse(np.column_stack([bags, left_out]))
    topics = train_topics(counts, 3, 100, 0, left_out=left_out)
    order = (true @ topics.concepts[:, :15].T).argmax(axis=1)
    np.testing.assert_allclose(topics.concepts[order, :15], true, atol=0.04)
    assert topics.concepts[:, 15].max() < 1e-4
    assert (topics.shares.argmax(axis=1) == order[source]).all()
    assert (train_topics(counts, 3, 100, 0, left_out=left_out).shares == topics.shares).all()
    unseen = as_sparse(np.pad(bags[270:], ((0, 0), (0, 1))))
    likelihood = held_out_likelihood(unseen, topics.concepts, topics.alpha)
    # Ten given mentions, against a prior of a third for each topic.
    assert likelihood == pytest.approx(np.log(0.2 * (10 + 1 / 3) / 11), abs=0.02)


def test_components_keep_the_cosines_of_dense_pmi():
    counts = np.random.default_rng(0).poisson(1.0, (15, 60))
    share = counts / counts.sum(axis=1, keepdims=True)
    pmi = np.log(np.maximum(share / (counts.sum(axis=0) / counts.sum()), 1)) * np.sqrt(share)
    pmi /= np.linalg.norm(pmi, axis=1, keepdims=True)
    components = embed(as_sparse(counts), 0)
    np.testing.assert_allclose(components @ components.T, pmi @ pmi.T, atol=1e-4)


def test_a_hub_is_held_to_its_share_of_lists_and_keeps_its_best_diseases():
    scores = np.random.default_rng(0).normal(size=(500, 200)).astype("f4")
    scores[0] += 3
    penalties = hub_penalties(scores, np.ones(scores.shape, bool))
    in_top = (-(scores - penalties)).argsort(axis=0).argsort(axis=0) < 15
    assert in_top[0].mean() == pytest.approx(0.16, abs=0.01)
    assert in_top[0, scores[0].argsort()[-10:]].all()
    assert not penalties[1:].any()
