"""The dbt models on eight people, against values worked out here."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from reindicate.evidence.offlabel.empirical_features import MODELS, read_empirical_features
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect, run_dbt
from reindicate.warehouse.inputs import load_inputs

DRUGS, INDICATIONS = "ABC", "xyz"
# For each person, the sentences of each day. The eighth has notes that name nothing.
PEOPLE = [
    {0: ["Ax", "A"], 50: ["Ax"], 90: ["y"]},
    {0: ["x"], 1: ["A"], 9: ["B", "z"]},
    {0: ["A"], 2: ["x"], 30: ["By"]},
    {0: ["A"], 20: ["A"], 21: ["x", "z"]},
    {0: ["y"], 5: ["A", "C"]},
    {0: ["B"], 7: ["x"]},
    {0: ["x"], 40: ["C"], 60: ["y"]},
    {},
]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    folder = StudyFolder.of(tmp_path_factory.mktemp("features"))
    folder.study_file.write_text("name: tiny")
    rows = [
        (
            person,
            date(2020, 1, 1) + timedelta(day),
            letter in DRUGS,
            (DRUGS + INDICATIONS).index(letter) % 3,
            person * 10_000 + day * 10 + number,
        )
        for person, days in enumerate(PEOPLE)
        for day, sentences in days.items()
        for number, sentence in enumerate(sentences)
        for letter in sentence
    ]
    with connect(folder) as connection:
        load_inputs(connection, load_study(folder.study_file), folder, read_claims=False)
        connection.executemany("insert into offlabel.events values (?, ?, ?, ?, ?)", rows)
        connection.execute("insert into offlabel.settings values (8, 1)")
    run_dbt(folder, [MODELS])
    with connect(folder) as connection:
        matrices = read_empirical_features(connection, (3, 3))
    return lambda pair: {
        name: matrix[DRUGS.index(pair[0]), INDICATIONS.index(pair[1])]
        for name, matrix in matrices.items()
    }


def residual(patients, fractions, weights):
    """Of the first point, from the weighted line of drug-first fraction on log frequency."""
    line = np.polyfit(np.log(patients), fractions, 1, w=np.sqrt(weights))
    return fractions[0] - np.polyval(line, np.log(patients[0]))


def test_every_feature_of_a_pair(features):
    # A: people 1 to 5. x: 1 to 4, 6 and 7. Within a day: 1, 2 and 4, but not 3. A first: 3 and 4.
    assert features("Ax") == pytest.approx(
        {
            "n_drug_patients": 5,
            "n_indication_patients": 6,
            "n_comentioned": 3,
            "chi_squared": chi2_contingency([[3, 1], [3, 1]], correction=False).statistic,
            "reporting_odds_ratio": 3.5 * 1.5 / (1.5 * 3.5),
            "drug_given_indication": 3 / 6,
            "drug_first_fraction": 2 / 4,
            "drug_first_given_drug_frequency": residual([5, 3, 2], [2 / 4, 1 / 3, 0], [4, 3, 1]),
            "drug_first_given_indication_frequency": residual(
                [6, 4, 2], [2 / 4, 2 / 3, 1], [4, 3, 2]
            ),
            "indication_given_drug": 3 / 5,
            "start_fraction": 2 / 5,
            "n_same_sentence": 1,
            "same_sentence_fraction": 1 / (3 + 1),
            "n_with_both": 4,
            "n_drug_first": 2,
        },
        abs=1e-6,
    )


def test_association_of_an_uneven_table(features):
    # z: person 2 with B on the day, person 4 without B. B without z: people 3 and 6.
    pair = features("Bz")
    table = [[1, 2], [1, 4]]
    assert pair["chi_squared"] == pytest.approx(chi2_contingency(table, correction=False).statistic)
    assert pair["reporting_odds_ratio"] == pytest.approx(1.5 * 4.5 / (2.5 * 1.5))
    assert (pair["n_comentioned"], pair["n_same_sentence"]) == (1, 0)


def test_a_pair_that_nobody_has_is_still_described(features):
    pair = features("Cz")
    assert pair["chi_squared"] == pytest.approx(
        chi2_contingency([[0, 2], [2, 4]], correction=False).statistic
    )
    assert (pair["n_drug_patients"], pair["n_comentioned"], pair["drug_first_fraction"]) == (
        2,
        0,
        0,
    )
