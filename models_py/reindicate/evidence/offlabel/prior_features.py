"""Features from what is already known, for every drug and indication at once.

A pair's features are always those it would have if no table listed it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix = NDArray[np.float32]
PairFlags = NDArray[np.bool_]

TRAIT_KINDS = ("target", "pathway", "category")
_MEASURES = ("cosine", "jaccard")
# Keeps one faint neighbour from casting a full vote.
_VOTE_PRIOR = 0.1

KNOWN_USE_FEATURES = (
    "n_approved_drugs",
    "n_known_drugs",
    "approved_fraction",
    *(f"{side}_{measure}" for side in ("drug", "indication") for measure in _MEASURES),
)
DRUG_DATABASE_FEATURES = tuple(
    f"{kind}_{measure}" for kind in ("reference", *TRAIT_KINDS) for measure in _MEASURES
)
ADDED_PRIOR_FEATURES = (
    "n_known_indications",
    "n_related_uses",
    *(f"{kind}_vote" for kind in ("drug", "indication", "reference", *TRAIT_KINDS)),
)
PRIOR_FEATURES = (*KNOWN_USE_FEATURES, *DRUG_DATABASE_FEATURES, *ADDED_PRIOR_FEATURES)


@dataclass(frozen=True)
class PriorKnowledge:
    known: PairFlags
    """Drugs by indications, as are `approved` and `reference`."""
    approved: PairFlags
    reference: PairFlags
    """The indications of a second source, such as DrugBank."""
    properties: dict[str, sparse.csr_array]
    """Drugs by targets, pathways or categories."""
    is_subtype: PairFlags
    """Indications by indications: whether the row lies below the column in the hierarchy."""

    def without(self, pairs: PairFlags) -> "PriorKnowledge":
        return replace(
            self,
            known=self.known & ~pairs,
            approved=self.approved & ~pairs,
            reference=self.reference & ~pairs,
        )


def prior_features(knowledge: PriorKnowledge) -> Iterator[tuple[str, Matrix]]:
    known = knowledge.known
    n_approved, n_known = count_others(knowledge.approved, axis=0), count_others(known, axis=0)
    yield "n_approved_drugs", n_approved
    yield "n_known_drugs", n_known
    yield "approved_fraction", np.divide(n_approved, n_known.clip(1), dtype=np.float32)
    yield "n_known_indications", count_others(known, axis=1)
    yield "n_related_uses", count_uses(known, knowledge.is_subtype | knowledge.is_subtype.T)
    yield from _similarities("drug", known).items()
    for name, values in _similarities("indication", known.T).items():
        yield name, values.T
    yield from _similarities("reference", knowledge.reference).items()
    for kind in TRAIT_KINDS:
        yield from _similarities(kind, known, knowledge.properties[kind]).items()


def count_others(pairs: PairFlags, axis: int) -> Matrix:
    return pairs.sum(axis=axis, keepdims=True, dtype=np.float32) - pairs


def count_uses(uses: PairFlags, relation: PairFlags) -> Matrix:
    """For each pair, how many of the drug's uses stand in the relation to its indication."""
    return (_sparse(uses) @ _sparse(relation)).toarray()


def _similarities(
    name: str, uses: PairFlags, traits: sparse.csr_array | None = None
) -> dict[str, Matrix]:
    """How like each row is to the other rows that are set in each column.

    Rows are compared by their traits or, without any, by their uses. The paper takes the closest
    other row; the vote is the share of all the row's likeness that falls on that column.
    """
    by_uses = traits is None
    profiles = _sparse(uses) if traits is None else traits.astype(np.float32)
    shared = (profiles @ profiles.T).toarray()
    sizes = shared.diagonal().copy()
    np.fill_diagonal(shared, 0)
    cosine, jaccard = _cosine_and_jaccard(shared, sizes[:, None], sizes)
    weight = _weight(cosine)
    total_weight = weight.sum(axis=0)

    closest_cosine, closest_jaccard, vote = np.zeros((3, *uses.T.shape), np.float32)
    for column in np.flatnonzero(uses.any(axis=0)):
        members = np.flatnonzero(uses[:, column])
        closest_cosine[column] = cosine[members].max(axis=0)
        closest_jaccard[column] = jaccard[members].max(axis=0)
        vote[column] = weight[members].sum(axis=0) / (total_weight + _VOTE_PRIOR)
        if by_uses:
            # A member must not resemble the others through the very use that is being judged.
            rest = np.maximum(shared[members] - uses[:, column], 0)
            own_cosine, own_jaccard = _cosine_and_jaccard(rest, sizes[members, None] - 1, sizes)
            own_weight = _weight(own_cosine)
            closest_cosine[column, members] = own_cosine[:, members].max(axis=1)
            closest_jaccard[column, members] = own_jaccard[:, members].max(axis=1)
            vote[column, members] = own_weight[:, members].sum(axis=1) / (
                own_weight.sum(axis=1) + _VOTE_PRIOR
            )
    return {
        f"{name}_cosine": closest_cosine.T,
        f"{name}_jaccard": closest_jaccard.T,
        f"{name}_vote": vote.T,
    }


def _cosine_and_jaccard(
    shared: Matrix, sizes: Matrix, other_sizes: Matrix
) -> tuple[Matrix, Matrix]:
    return (
        shared / np.sqrt(np.maximum(sizes * other_sizes, 1)),
        shared / np.maximum(sizes + other_sizes - shared, 1),
    )


def _weight(cosine: Matrix) -> Matrix:
    """Cubed, so that a few close neighbours outweigh many distant ones."""
    return cosine * cosine * cosine


def _sparse(flags: PairFlags) -> sparse.csr_array:
    return sparse.csr_array(flags).astype(np.float32)
