"""The labelled pairs: known uses, and pairs of equally frequent drugs and indications."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reindicate.evidence.offlabel.prior_features import PairFlags

Indices = NDArray[np.int64]

NEGATIVES_PER_POSITIVE = 4
N_FOLDS = 5
# "About as frequent" is within 2% of the ranking by patients, and at least this many places.
_MIN_PLACES = 5
_SHARE_OF_PLACES = 0.02
_MAX_DRAWS = 50


@dataclass(frozen=True)
class LabelledPairs:
    drugs: Indices
    indications: Indices
    is_use: NDArray[np.bool_]
    fold: Indices

    def __len__(self) -> int:
        return len(self.drugs)

    def where(self, keep: NDArray[np.bool_]) -> "LabelledPairs":
        return LabelledPairs(
            self.drugs[keep], self.indications[keep], self.is_use[keep], self.fold[keep]
        )

    def as_flags(self, shape: tuple[int, ...]) -> PairFlags:
        flags = np.zeros(shape, np.bool_)
        flags[self.drugs, self.indications] = True
        return flags


def draw_labelled_pairs(
    uses: PairFlags,
    not_negative: PairFlags,
    drug_patients: Indices,
    indication_patients: Indices,
    seed: int,
) -> LabelledPairs:
    """Every use and four distinct negatives for each, or as many as can be found."""
    random = np.random.default_rng(seed)
    drugs, indications = np.nonzero(uses)
    taken = (uses | not_negative).ravel()
    wanted = np.repeat(np.arange(len(drugs)), NEGATIVES_PER_POSITIVE)
    negatives = []
    for _ in range(_MAX_DRAWS):
        drawn = np.ravel_multi_index(
            (
                _about_as_frequent(drugs[wanted], drug_patients, random),
                _about_as_frequent(indications[wanted], indication_patients, random),
            ),
            uses.shape,
        )
        pairs, first = np.unique(drawn, return_index=True)
        is_new = ~taken[pairs]
        taken[pairs] = True
        negatives.append(pairs[is_new])
        wanted = np.delete(wanted, first[is_new])

    classes = [np.flatnonzero(uses), np.concatenate(negatives)]
    all_drugs, all_indications = np.unravel_index(np.concatenate(classes), uses.shape)
    return LabelledPairs(
        all_drugs,
        all_indications,
        is_use=np.arange(len(all_drugs)) < len(drugs),
        fold=np.concatenate([random.permutation(len(pairs)) % N_FOLDS for pairs in classes]),
    )


def _about_as_frequent(items: Indices, patients: Indices, random: np.random.Generator) -> Indices:
    ranking = np.lexsort((random.random(len(patients)), patients))
    place = np.argsort(ranking)[items]
    reach = max(_MIN_PLACES, round(_SHARE_OF_PLACES * len(patients)))
    lowest, highest = np.maximum(place - reach, 0), np.minimum(place + reach, len(patients) - 1)
    return ranking[random.integers(lowest, highest, endpoint=True)]
