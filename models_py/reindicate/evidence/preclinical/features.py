"""PREDICT's features: how like a drug and disease are to a known use of some other drug."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from reindicate.evidence.preclinical.similarity import Similarity

N_RELATED_DISEASES = 10
CHUNK_ROWS = 512
# Cubed similarities let near neighbours outvote the many distant ones. The prior keeps a drug
# that is like nothing from casting a whole vote.
VOTE_POWER = 3
VOTE_PRIOR = 0.05

Features = dict[tuple[str, str], np.ndarray]
"""A matrix of drugs by diseases for each similarity and feature name."""


@dataclass(frozen=True)
class DrugSpace:
    """Everything known of the drugs apart from their uses."""

    similarities: dict[str, Similarity]
    families: np.ndarray
    """Esters of one drug are one family, and are no evidence for each other."""

    def between(self, name: str, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        similarity = self.similarities[name].between(rows, columns)
        similarity[self.families[rows, None] == self.families[columns]] = 0
        return similarity


@dataclass(frozen=True)
class RelatedDiseases:
    """Each disease's nearest diseases. They are found by name, so no held-out use leaks in."""

    neighbours: np.ndarray
    similarities: np.ndarray

    @classmethod
    def by_name(cls, names: list[list[str]]) -> "RelatedDiseases":
        vectors = TfidfVectorizer(analyzer=lambda words: words or [""], dtype=np.float32)
        words = vectors.fit_transform(names)
        n_related = min(N_RELATED_DISEASES, len(names))
        neighbours, similarities = [], []
        for start in range(0, len(names), CHUNK_ROWS):
            cosines = (words[start : start + CHUNK_ROWS] @ words.T).toarray()
            np.fill_diagonal(cosines[:, start:], 0)
            neighbours.append(
                np.argpartition(-cosines, n_related - 1, axis=1)[:, :n_related].copy()
            )
            similarities.append(np.take_along_axis(cosines, neighbours[-1], axis=1))
        return cls(np.vstack(neighbours), np.vstack(similarities))


def pair_features(
    space: DrugSpace,
    related: RelatedDiseases,
    known: sparse.csr_array,
    drugs: np.ndarray,
    diseases: np.ndarray,
) -> Features:
    """`known` is drugs by diseases. No use of a drug's own family reaches its features."""
    treatments = np.flatnonzero(np.diff(known.indptr))
    by_disease = sparse.csr_array(known[treatments].T)
    needed = np.union1d(diseases, related.neighbours[diseases])
    features = {}
    for name, similarity in space.similarities.items():
        to_drugs = space.between(name, treatments, drugs)
        nearest = np.zeros((known.shape[1], len(drugs)), np.float32)
        for disease in needed:
            own = by_disease.indices[by_disease.indptr[disease] : by_disease.indptr[disease + 1]]
            nearest[disease] = to_drugs[own].max(axis=0, initial=0)
        in_related = np.zeros((len(diseases), len(drugs)), np.float32)
        for others, weights in zip(
            related.neighbours[diseases].T, related.similarities[diseases].T, strict=True
        ):
            np.maximum(in_related, nearest[others] * weights[:, None], out=in_related)
        votes = to_drugs**VOTE_POWER
        share = (by_disease[diseases] @ votes) / (votes.sum(axis=0) + VOTE_PRIOR)
        # The geometric mean of drug and disease similarity, at its largest over the known uses.
        features[name, "nearest"] = np.sqrt(nearest[diseases]).T
        features[name, "related"] = np.sqrt(in_related).T
        features[name, "vote"] = np.log1p(10 * share).T
        has_data = similarity.has_data[drugs, None].astype(np.float32)
        features[name, "has_data"] = np.broadcast_to(has_data, (len(drugs), len(diseases)))
    return features
