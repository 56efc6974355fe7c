import math

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge import read_facts
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.preclinical.catalogue import build_catalogue
from reindicate.evidence.preclinical.features import pair_features
from reindicate.evidence.preclinical.profiles import read_profile
from reindicate.evidence.preclinical.ranking import rank_drugs
from reindicate.evidence.preclinical.similarity import chemical_similarity
from reindicate.evidence.preclinical.validation import cross_validate, held_out_scores

N_DRUGS, N_CLASSES = 120, 8
DISEASES = [f"{organ} {trouble}" for organ in ("liver", "skin", "lung", "eye") for trouble in "xyz"]


def made_up_tables(seed=0):
    """Drugs of a class share targets and, mostly, diseases."""
    generator = np.random.default_rng(seed)
    targets = {
        f"drug{number:03}": {f"class{number % N_CLASSES}", f"other{generator.integers(30)}"}
        for number in range(N_DRUGS)
    }
    uses = {
        (drug, disease)
        for number, drug in enumerate(targets)
        for disease in (DISEASES[number % N_CLASSES], str(generator.choice(DISEASES)))
    }
    return targets, uses


def catalogue_of(folder, targets, uses, profiles=()):
    rows = [f"{drug},{'|'.join(sorted(proteins))}" for drug, proteins in targets.items()]
    (folder / "targets.csv").write_text("\n".join(["drug,targets", *rows]))
    (folder / "uses.csv").write_text("\n".join(["drug,disease", *map(",".join, sorted(uses))]))
    facts = read_facts([folder / "targets.csv", folder / "uses.csv"])
    return build_catalogue(facts, list(profiles))


def test_features_equal_a_plain_transcription_of_predict(tmp_path):
    targets, uses = made_up_tables()
    catalogue = catalogue_of(tmp_path, targets, uses)
    known, related, keys = catalogue.matrix(catalogue.uses)
    names = dict(catalogue.uses.select("disease_key", "disease_name").rows())
    diseases = [names[key] for key in keys]
    drugs = catalogue.drugs["drug_name"].to_list()
    features = pair_features(catalogue.space, related, known, np.arange(15), np.arange(len(keys)))

    def jaccard(first, second):
        return len(targets[first] & targets[second]) / len(targets[first] | targets[second])

    def weights(disease):
        counts = {word: sum(word in each.split() for each in diseases) for word in disease.split()}
        idf = {word: math.log((1 + len(diseases)) / (1 + n)) + 1 for word, n in counts.items()}
        return {word: value / math.hypot(*idf.values()) for word, value in idf.items()}

    cosine = {
        (first, second): sum(v * weights(second).get(word, 0) for word, v in weights(first).items())
        for first in diseases
        for second in diseases
    }
    for row, drug in enumerate(drugs[:15]):
        others = [(jaccard(drug, other), treated) for other, treated in uses if other != drug]
        for column, disease in enumerate(diseases):
            nearest = max(alike for alike, treated in others if treated == disease)
            in_related = max(
                alike * cosine[disease, treated] for alike, treated in others if treated != disease
            )
            found = [features["targets", kind][row, column] for kind in ("nearest", "related")]
            assert found == pytest.approx([nearest**0.5, in_related**0.5], abs=1e-6)


def assert_held_out_uses_change_nothing(catalogue, n_held_out):
    known, related, _ = catalogue.matrix(catalogue.uses)
    generator = np.random.default_rng(0)
    treatments = generator.permutation(np.flatnonzero(np.diff(known.indptr)))
    held_out, kept = treatments[:n_held_out], treatments[n_held_out:]

    def scores_with_random_uses_of(drugs):
        uses = known.toarray()
        uses[drugs] = generator.random((len(drugs), known.shape[1])) < 0.1
        return held_out_scores(catalogue.space, related, sparse.csr_array(uses), held_out, seed=0)

    before, after, control = map(scores_with_random_uses_of, ([], held_out, kept[:n_held_out]))
    assert {"targets", "predict", "combined", "popularity"} <= before.keys()
    for baseline, scores in before.items():
        assert np.array_equal(scores, after[baseline])
        assert not np.array_equal(scores, control[baseline])


def test_no_held_out_use_reaches_a_feature_or_a_weight(tmp_path):
    assert_held_out_uses_change_nothing(catalogue_of(tmp_path, *made_up_tables()), 12)


def test_cross_validation_finds_signal_and_finds_none_once_uses_are_shuffled(tmp_path):
    catalogue = catalogue_of(tmp_path, *made_up_tables())
    known, related, _ = catalogue.matrix(catalogue.uses)
    shuffled = known[np.random.default_rng(0).permutation(N_DRUGS)]
    real, null = (
        cross_validate(catalogue.space, related, uses, [6], seed=0)
        .filter(baseline="combined", scope="own data")
        .row(0, named=True)
        for uses in (known, shuffled)
    )
    assert real["auc_within_disease"] > 0.65
    assert real["precision"] > 3 * real["chance"]
    assert null["auc_within_disease"] < 0.56


def test_a_treatment_scores_the_same_when_its_own_use_is_unknown(tmp_path):
    targets, uses = made_up_tables()
    with_use, without = (
        rank_drugs(catalogue_of(tmp_path, targets, pairs), Condition("liver x"), 0).filter(
            drug_name="drug000"
        )
        for pairs in (uses, uses - {("drug000", "liver x")})
    )
    assert with_use["baseline"].to_list() == ["combined", "predict", "targets"]
    assert with_use["is_known"].all()
    assert not without["is_known"].any()
    assert with_use["score"].to_list() == pytest.approx(without["score"].to_list(), abs=1e-5)


def test_a_drug_s_own_ester_is_not_its_nearest_treatment(tmp_path):
    rows = ["1,belorvex,A|B,", "2,belorvex acetate,A|B,gout", "3,cororvex,A,gout", "4,galardane,C,"]
    (tmp_path / "drugs.csv").write_text("\n".join(["drug_id,drug,targets,disease", *rows]))
    catalogue = build_catalogue(read_facts([tmp_path / "drugs.csv"]), [])
    scores = rank_drugs(catalogue, Condition("gout"), 0).filter(baseline="combined", is_known=False)
    assert scores.select("drug_name", "score", "nearest_treatment").rows() == [
        ("belorvex", 0.5, "cororvex"),
        ("galardane", 0.0, None),
    ]


def test_an_unknown_disease_is_refused_with_the_nearest_names(tmp_path):
    with pytest.raises(ReindicateError, match=r"such as 'liver [xyz]'.*knowledge.disease_names"):
        rank_drugs(catalogue_of(tmp_path, *made_up_tables()), Condition("liver failure"), 0)


def test_chemical_similarity_is_rdkit_s_without_counter_ions():
    chem = pytest.importorskip("rdkit.Chem")
    from rdkit import DataStructs
    from rdkit.Chem import rdFingerprintGenerator

    smiles = ["CC(=O)Oc1ccccc1C(=O)O", "Oc1ccccc1C(=O)O", "Cl.Oc1ccccc1C(=O)O", "not a molecule"]
    similarity = chemical_similarity(pl.DataFrame({"drug": range(4), "value": smiles}), 4)
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    prints = [generator.GetFingerprint(chem.MolFromSmiles(each)) for each in smiles[:2]]
    expected = [DataStructs.TanimotoSimilarity(*prints), 1, 1, 0]
    assert similarity.between(np.array([1]), np.arange(4))[0] == pytest.approx(expected)
    assert similarity.has_data.tolist() == [True, True, True, False]


def test_a_profile_is_compared_whatever_its_units(tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 4))
    scaled = values * [1, 1000, 0.01, 1] + [0, -7, 0, 50]
    rows = [
        ";".join([f"drug{number:03}", *(f"{value:.9f}".replace(".", ",") for value in row)])
        for number, row in enumerate(scaled)
    ]
    (tmp_path / "docking.csv").write_text("\n".join(["Drug;a;b;c;d", *rows]))
    catalogue = catalogue_of(tmp_path, *made_up_tables(), [read_profile(tmp_path / "docking.csv")])
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    directions = standard / np.linalg.norm(standard, axis=1, keepdims=True)
    found = catalogue.space.similarities["docking"].between(np.arange(6), np.arange(6))
    assert found == pytest.approx(np.maximum(directions @ directions.T, 0), abs=1e-5)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("drug,a,b,c\nx,1,high,NA\ny,1,2,3\n", "column 'b' holds 'high'"),
        ('drug,a,b,c\nx,1,"1,234",3\n', "decimals or thousands"),
        ("drug,a,b,remarks\nx,1,2,checked\n", "at least 3 columns"),
        ("drug,a,b,c\nx,1,2,3\nTotal,1,2,3\n", "row of totals"),
        ("pill,a,b,c\nx,1,2,3\n", "no column that names drugs"),
    ],
)
def test_a_profile_that_cannot_be_read_names_the_cause(tmp_path, table, cause):
    (tmp_path / "docking.csv").write_text(table)
    with pytest.raises(ReindicateError, match=cause):
        read_profile(tmp_path / "docking.csv")


@pytest.fixture(scope="module")
def drugcentral(shared_data):
    pytest.importorskip("rdkit")
    return build_catalogue(read_facts([shared_data / "drugs" / "drugcentral"]), [])


def test_no_held_out_use_of_drugcentral_reaches_a_feature_or_a_weight(drugcentral):
    assert_held_out_uses_change_nothing(drugcentral, 200)


def test_baselines_on_drugcentral_pass_the_open_reproduction_of_predict(drugcentral):
    known, related, _ = drugcentral.matrix(drugcentral.uses)
    figures = cross_validate(drugcentral.space, related, known, [6], seed=0)
    aucs = dict(figures.filter(scope="own data").select("baseline", "auc").rows())
    assert aucs["predict"] > 0.855
    assert aucs["combined"] > aucs["predict"] > aucs["chemical"] > aucs["popularity"]
