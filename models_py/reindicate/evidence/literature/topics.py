"""Latent Dirichlet allocation over bags of concepts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.errors import require_extra
from reindicate.evidence.literature.corpus import Matrix, row_of

ALPHA_SUM = 1.0
ETA = 0.01
ITERATIONS_AT_ONCE = 10
REFINING_STEPS = 8
FOLD_IN_STEPS = 30
CELLS_AT_ONCE = 1024
HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 5000


@dataclass(frozen=True)
class Topics:
    concepts: Matrix
    """Topic by concept: the probability of each concept."""
    alpha: Matrix
    shares: Matrix
    """Abstract by topic."""


def train_topics(
    counts: csr_array,
    n_topics: int,
    iterations: int,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
    left_out: NDArray[np.bool_] | None = None,
) -> Topics:
    """Abstracts that are `left_out` get their shares afterwards, and shape no topic.

    Repeated mentions are over half of all, and hold a Gibbs sampler in place. So it sees each
    concept once per abstract, and a few steps of expectation-maximisation then fit the full counts.
    """
    if left_out is not None:
        topics = train_topics(counts[~left_out], n_topics, iterations, seed, progress)
        shares = np.empty((counts.shape[0], n_topics), np.float32)
        shares[~left_out] = topics.shares
        shares[left_out] = fold_in(counts[left_out], topics.concepts, topics.alpha)
        return replace(topics, shares=shares)
    alpha = np.full(n_topics, ALPHA_SUM / n_topics, np.float32)
    by_concept, shares = _sample(counts, alpha, iterations, seed, progress)
    for _ in range(REFINING_STEPS):
        ratios = _observed_over_expected(counts, shares, by_concept)
        assigned = by_concept * (ratios.T @ shares) + ETA
        _update_shares(shares, ratios, by_concept, alpha)
        by_concept = assigned / assigned.sum(axis=0)
    fitted_alpha = ALPHA_SUM * shares.mean(axis=0, dtype=np.float64)
    return Topics(by_concept.T, fitted_alpha.astype(np.float32), shares)


def fold_in(counts: csr_array, concepts: Matrix, alpha: Matrix) -> Matrix:
    """Topic shares of abstracts that were not trained on."""
    by_concept = np.ascontiguousarray(concepts.T)
    shares = np.tile(alpha / alpha.sum(), (counts.shape[0], 1))
    for _ in range(FOLD_IN_STEPS):
        _update_shares(
            shares, _observed_over_expected(counts, shares, by_concept), by_concept, alpha
        )
    return shares


def _sample(
    counts: csr_array, alpha: Matrix, iterations: int, seed: int, progress: Callable[[float], None]
) -> tuple[Matrix, Matrix]:
    """Concept by topic, and abstract by topic, from collapsed Gibbs sampling."""
    require_extra("text", "tomotopy")
    import tomotopy

    by_concept = np.full((counts.shape[1], len(alpha)), ETA, np.float32)
    shares = np.tile(alpha / alpha.sum(), (counts.shape[0], 1))
    filled = np.flatnonzero(np.diff(counts.indptr)).tolist()
    if filled:
        model = tomotopy.LDAModel(k=len(alpha), alpha=alpha.tolist(), eta=ETA, seed=seed % 2**31)
        # Fitting alpha inside the sampler costs as much as the sampling.
        model.optim_interval = 0
        words = np.array([str(concept) for concept in range(counts.shape[1])], dtype=object)
        for row in filled:
            model.add_doc(words[row_of(counts, row)].tolist())
        for done in range(0, iterations, ITERATIONS_AT_ONCE):
            # With more than one worker, the same seed gives different topics.
            model.train(min(ITERATIONS_AT_ONCE, iterations - done), workers=1)
            progress(min(1, (done + ITERATIONS_AT_ONCE) / iterations))
        seen = np.array(list(model.used_vocabs), dtype=np.int64)
        for topic in range(len(alpha)):
            by_concept[seen, topic] = model.get_topic_word_dist(topic, normalize=False)
        for row, document in zip(filled, model.docs, strict=True):
            shares[row] = document.get_topic_dist()
    return by_concept / by_concept.sum(axis=0), shares


def _observed_over_expected(counts: csr_array, shares: Matrix, by_concept: Matrix) -> csr_array:
    """Each count, divided by the model's probability of that concept in that abstract."""
    ratios, rows = counts.copy(), counts.tocoo().row
    for first in range(0, counts.nnz, CELLS_AT_ONCE):
        cells = slice(first, first + CELLS_AT_ONCE)
        ratios.data[cells] /= np.einsum(
            "ij,ij->i", shares[rows[cells]], by_concept[counts.indices[cells]]
        )
    return ratios


def _update_shares(shares: Matrix, ratios: csr_array, by_concept: Matrix, alpha: Matrix) -> None:
    shares *= ratios @ by_concept
    shares += alpha
    shares /= shares.sum(axis=1, keepdims=True)


def held_out_likelihood(counts: csr_array, concepts: Matrix, alpha: Matrix, seed: int = 0) -> float:
    """The log likelihood per mention of half of each abstract's mentions, given the other half."""
    given, asked = counts.copy(), counts.tocoo(copy=True)
    given.data = np.random.default_rng(seed).binomial(counts.data.astype(int), 0.5).astype("f4")
    asked.data -= given.data
    shares = fold_in(given, concepts, alpha)
    probability = np.einsum("ij,ij->i", shares[asked.row], concepts.T[asked.col])
    return float(asked.data @ np.log(probability) / max(asked.data.sum(), 1))


def hold_out(counts: csr_array, seed: int) -> tuple[csr_array, csr_array]:
    """Abstracts to train on, and abstracts to test on."""
    order = np.random.default_rng(seed).permutation(counts.shape[0])
    n_held_out = min(int(HELD_OUT_SHARE * len(order)), MAX_HELD_OUT)
    return counts[np.sort(order[n_held_out:])], counts[np.sort(order[:n_held_out])]


def choose_topics(
    counts: csr_array, choices: Sequence[int], iterations: int, seed: int
) -> dict[int, float]:
    """Each number's held-out likelihood. That of the training abstracts would only ever rise."""
    training, held_out = hold_out(counts, seed)
    models = ((number, train_topics(training, number, iterations, seed)) for number in choices)
    return {
        number: held_out_likelihood(held_out, topics.concepts, topics.alpha, seed)
        for number, topics in models
    }
