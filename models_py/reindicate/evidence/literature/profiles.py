"""A profile: what a sample of the abstracts about a drug or disease speaks of."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows

# Profiles are dense over this many of the commonest headings. MeSH needs about half as many.
MAX_HEADINGS = 20_000
TINY = np.float32(1e-9)


@dataclass(frozen=True)
class Profiles:
    rows: Rows
    """Which of the corpus's profiles these are."""
    topics: Matrix
    """The mean topic shares of the abstracts."""
    headings: Matrix
    """The concepts of the abstracts and those above them, rare ones weighing more. Unit length."""
    lineage: csr_array
    """The drug or disease itself, and the headings above it. Unit length."""

    def __getitem__(self, chosen: np.ndarray) -> "Profiles":
        return Profiles(*(part[chosen] for part in vars(self).values()))

    def likeness(self, others: "Profiles") -> Matrix:
        """The cosine of the concept profiles, times the overlap of the topics."""
        topic_overlap = np.sqrt(self.topics) @ np.sqrt(others.topics).T
        return (self.headings @ others.headings.T) * topic_overlap


class Profiler:
    def __init__(self, corpus: Corpus, topic_shares: Matrix) -> None:
        self.corpus = corpus
        self.topic_shares = topic_shares
        counts = corpus.counts @ corpus.lineage
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.sort(np.argsort(-frequency, kind="stable")[:MAX_HEADINGS])
        self._rarity = rarity(frequency[kept], counts.shape[0])
        counts = counts[:, kept]
        counts.data = np.log1p(counts.data) * self._rarity[counts.indices]
        self._headings = normalize(counts, copy=False)
        own = corpus.members @ corpus.lineage[:, kept]
        self._lineage = csr_array(normalize(csr_array(own * self._rarity)))

    def profiles(self, rows: Rows, abstracts: csr_array) -> Profiles:
        """`abstracts` has a row for each profile: how often each abstract is in its sample."""
        topics = abstracts @ self.topic_shares + TINY
        headings = np.sqrt((abstracts @ self._headings).toarray())
        headings *= self._rarity
        headings /= np.sqrt(np.einsum("ij,ij->i", headings, headings))[:, None] + TINY
        return Profiles(
            rows, topics / topics.sum(axis=1, keepdims=True), headings, self._lineage[rows]
        )


def rarity(frequency: Rows, n_abstracts: int) -> Matrix:
    return np.log((1 + n_abstracts) / (1 + frequency)).astype(np.float32)


def sample(abstracts: csr_array, size: int, random: np.random.Generator) -> csr_array:
    """Up to `size` abstracts of each row, without replacement."""
    chosen = abstracts.copy()
    chosen.eliminate_zeros()
    for row in np.flatnonzero(np.diff(chosen.indptr) > size):
        cells = chosen.data[chosen.indptr[row] : chosen.indptr[row + 1]]
        cells[:] = 0
        cells[random.choice(len(cells), size, replace=False)] = 1
    chosen.eliminate_zeros()
    return chosen


def bootstrap(abstracts: csr_array, size: int, random: np.random.Generator) -> csr_array:
    """Like `sample`, but with replacement, so that a profile of few abstracts varies too."""
    available = np.diff(abstracts.indptr)
    rows = np.repeat(np.arange(len(available), dtype=np.int32), np.minimum(available, size))
    drawn = abstracts.indices[abstracts.indptr[rows] + random.integers(available[rows])]
    return csr_array((np.ones(len(rows), np.float32), (rows, drawn)), shape=abstracts.shape)
