"""How close a drug is to a disease: the paper's divergence, and the signals added to it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.evidence.literature.corpus import Corpus, Matrix, Rows
from reindicate.evidence.literature.profiles import TINY, Profiles

Signals = dict[str, Matrix]
Product = Callable[[Matrix | csr_array, Matrix | csr_array], Matrix]

# Fitted by `python -m benchmarks.literature_accuracy weights`, on half of the diseases.
WEIGHTS = {
    "text": {
        "topics": 0.74,
        "headings": 0.44,
        "disease_relatives": 0.40,
        "drug_relatives": 0.25,
        "breadth": 0.37,
    },
    "combined": {
        "topics": 0.45,
        "headings": 0.22,
        "disease_relatives": 0.15,
        "drug_relatives": 0.18,
        "breadth": 0.17,
        "similar_uses": 0.56,
        "sibling_uses": 0.28,
    },
}
# Between a sum (1) and a maximum: one very similar use counts for more than many distant ones.
USE_SHARPNESS = 3
MIN_USE_ABSTRACTS = 3


def every_pair(drugs: Matrix | csr_array, diseases: Matrix | csr_array) -> Matrix:
    return drugs @ diseases.T


def row_by_row(drugs: Matrix | csr_array, diseases: Matrix | csr_array) -> Matrix:
    return (drugs * diseases).sum(axis=1)


def symmetric_kl(drugs: Matrix, diseases: Matrix, product: Product = every_pair) -> Matrix:
    """The sum of (p - q)(log p - log q), in bits, multiplied out so that it is one product."""

    def parts(shares: Matrix) -> tuple[NDArray[np.floating], ...]:
        logs = np.log2(shares, dtype=np.float64)
        return shares, logs, (shares * logs).sum(axis=1), np.ones(len(shares))

    (p, log_p, own_p, ones_p), (q, log_q, own_q, ones_q) = parts(drugs), parts(diseases)
    left = np.column_stack([own_p, ones_p, -p, -log_p])
    right = np.column_stack([ones_q, own_q, log_q, q])
    return product(left, right).clip(min=0).astype(np.float32)


def used_diseases(corpus: Corpus) -> Rows:
    """Diseases with a known treatment, and enough abstracts to be compared with others."""
    diseases = corpus.rows("disease", min_abstracts=MIN_USE_ABSTRACTS)
    return np.intersect1d(diseases, corpus.uses.indices)


def signals(
    corpus: Corpus,
    drugs: Profiles,
    diseases: Profiles,
    used: Profiles,
    product: Product = every_pair,
) -> Signals:
    """Every signal is higher for a closer pair. `used` holds the profiles of `used_diseases`."""
    entropy = -(drugs.topics * np.log(drugs.topics)).sum(axis=1, keepdims=True)
    # Nothing that is known of the disease itself, or of a broader or narrower one, may count.
    is_other = corpus.related[diseases.rows][:, used.rows].toarray() == 0
    uses = corpus.uses[drugs.rows][:, used.rows]

    def through_uses(likeness: Matrix) -> Matrix:
        return product(uses, likeness**USE_SHARPNESS * is_other) ** (1 / USE_SHARPNESS)

    return {
        "topics": -symmetric_kl(drugs.topics, diseases.topics, product),
        "headings": product(drugs.headings, diseases.headings),
        "disease_relatives": np.sqrt(product(drugs.headings, diseases.lineage)),
        "drug_relatives": np.sqrt(product(drugs.lineage, diseases.headings)),
        "breadth": product(entropy, np.ones((len(diseases.rows), 1), np.float32)),
        "similar_uses": through_uses(diseases.likeness(used)),
        "sibling_uses": through_uses((diseases.lineage @ used.lineage.T).toarray()),
    }


def standardise(values: Matrix, among: NDArray[np.bool_], floor: float = 0) -> Matrix:
    """z-scores within each column, against the cells that are `among`. `floor` adds to the SD."""
    among = np.broadcast_to(among, values.shape)
    n = among.sum(axis=0)
    centred = values - (values * among).sum(axis=0, dtype=np.float64) / np.maximum(n, 1)
    spread = np.sqrt((centred**2 * among).sum(axis=0) / np.maximum(n - 1, 1))
    return np.where(spread > TINY, centred / (spread + floor + TINY), 0).astype(np.float32)


def scale_signals(pairs: Signals, among: NDArray[np.bool_]) -> Signals:
    """Each signal as z-scores among a disease's drugs."""
    scaled = {name: standardise(values, among) for name, values in pairs.items()}
    # So that a drug with no other known use does not sink, its abstracts stand in for its uses.
    has_uses = pairs["similar_uses"] > 0
    for name in ("similar_uses", "sibling_uses"):
        of_uses = standardise(pairs[name], among & has_uses)
        scaled[name] = np.where(has_uses, of_uses, scaled["headings"])
    return scaled


def score(ranker: str, pairs: Signals, among: NDArray[np.bool_]) -> Matrix:
    """Drug by disease, higher being closer. Signals are scaled by the drugs that are `among`."""
    if ranker == "paper":
        return pairs["topics"]
    weights = WEIGHTS[ranker if pairs["similar_uses"].any() else "text"]
    scaled = scale_signals(pairs, among)
    return np.sum([weight * scaled[name] for name, weight in weights.items()], axis=0)
