from math import sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from reindicate.evidence.offlabel.ablation import FEATURE_SETS
from reindicate.evidence.offlabel.prior_features import (
    PRIOR_FEATURES,
    TRAIT_KINDS,
    PriorKnowledge,
    prior_features,
)


def flags(rows):
    return np.array([[cell == "1" for cell in row] for row in rows.split()])


def features_of(knowledge, drug, indication):
    return {name: values[drug, indication] for name, values in prior_features(knowledge)}


def vote(cosines_of_treatments, cosines_of_others=()):
    weight = sum(cosine**3 for cosine in cosines_of_treatments)
    return weight / (weight + sum(cosine**3 for cosine in cosines_of_others) + 0.1)


def test_every_feature_of_a_known_use():
    knowledge = PriorKnowledge(
        known=flags("1110 1100 1011 0001"),
        approved=flags("1000 1100 0001 0001"),
        reference=flags("1001 1101 0000 0001"),
        properties={
            "target": sparse.csr_array(flags("110 100 001 110")),
            "pathway": sparse.csr_array(flags("10 01 11 10")),
            "category": sparse.csr_array(flags("1110 1111 1000 0000")),
        },
        is_subtype=flags("0000 1000 0000 1000"),
    )
    # Without the pair, drug 0 treats {1, 2}. Indication 0 is left with drugs 1 {0, 1} and
    # 2 {0, 2, 3}, and drug 0's other indications have drugs {0, 1} and {0, 2}.
    assert features_of(knowledge, 0, 0) == pytest.approx(
        {
            "n_approved_drugs": 1,
            "n_known_drugs": 2,
            "approved_fraction": 1 / 2,
            "drug_cosine": 1 / sqrt(2 * 2),
            "drug_jaccard": 1 / 3,
            "indication_cosine": 1 / sqrt(2 * 2),
            "indication_jaccard": 1 / 3,
            "reference_cosine": 1 / sqrt(1 * 3),
            "reference_jaccard": 1 / 3,
            "target_cosine": 1 / sqrt(2 * 1),
            "target_jaccard": 1 / 2,
            "pathway_cosine": 1 / sqrt(1 * 2),
            "pathway_jaccard": 1 / 2,
            "category_cosine": 3 / sqrt(3 * 4),
            "category_jaccard": 3 / 4,
            "n_known_indications": 2,
            "n_related_uses": 1,
            "drug_vote": vote([1 / 2, 1 / sqrt(6)]),
            "indication_vote": vote([1 / 2, 1 / 2], [1 / 2]),
            "reference_vote": vote([1 / sqrt(3)], [1]),
            "target_vote": vote([1 / sqrt(2)], [1]),
            "pathway_vote": vote([1 / sqrt(2)], [1]),
            "category_vote": vote([3 / sqrt(12), 1 / sqrt(3)]),
        }
    )


def test_the_paper_has_24_features():
    assert len(set(FEATURE_SETS["all 24"])) == 24


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.floats(0.1, 0.8))
def test_removing_a_pair_from_every_table_leaves_its_features_unchanged(seed, density):
    random = np.random.default_rng(seed)
    known, approved, reference, *traits = random.random((6, 5, 4)) < density
    knowledge = PriorKnowledge(
        known,
        approved & known,
        reference,
        dict(zip(TRAIT_KINDS, map(sparse.csr_array, traits), strict=True)),
        np.triu(random.random((4, 4)) < density, 1),
    )
    for pair in np.argwhere(known | reference)[:6]:
        struck = np.zeros_like(known)
        struck[tuple(pair)] = True
        before = features_of(knowledge, *pair)
        assert set(before) == set(PRIOR_FEATURES)
        assert before == pytest.approx(features_of(knowledge.without(struck), *pair), abs=1e-6)
