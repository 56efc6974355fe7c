"""The shipped classifier on made-up sentences, and the rules that turn them into directions."""

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge

from reindicate.evidence.literature.direction import pair_directions, read_directions
from reindicate.evidence.literature.stated import _from_other_drugs, _with_carried
from reindicate.evidence.text import Annotator, Lexicon

GROUPS = {"belavex": "chemical", "corivex": "chemical", "blue fever": "disorder"}
TERMS = pl.DataFrame({"concept_id": list(GROUPS), "term": list(GROUPS), "group": GROUPS.values()})


def directions(*texts):
    documents = pl.DataFrame({"text": texts}, {"text": pl.String}).with_row_index("doc_id")
    mentions = Annotator(Lexicon.of(TERMS)).annotate(documents)
    return pair_directions(read_directions(documents, mentions))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Belavex is effective in the treatment of blue fever.", "treats"),
        ("Patients with blue fever were randomised to belavex or placebo.", "treats"),
        ("Belavex-induced blue fever is rare.", "causes"),
        ("Two patients developed blue fever after taking belavex.", "causes"),
        ("Blue fever associated with belavex: a case report in β cells.", "causes"),
        ("The commonest adverse events with belavex were thirst and blue fever.", "causes"),
        ("Belavex suppresses blue fever.", "treats"),
        ("Belavex does not cause blue fever.", "unclear"),
        ("Belavex and blue fever were both noted.", "unclear"),
    ],
)
def test_a_sentence_gives_the_direction_and_is_quoted(sentence, expected):
    found = directions("Nothing here.", f"{sentence} More is to come.")
    assert found["direction", "doc_id", "sentence"].rows() == [(expected, 1, sentence)]


def test_two_drugs_of_one_sentence_may_differ():
    found = directions("Corivex for the treatment of belavex-induced blue fever.")
    lean = dict(found["drug_id", "lean"].rows())
    assert lean["belavex"] < min(0, lean["corivex"])


def test_a_text_is_read_alike_wherever_it_comes():
    text = "Blue fever after belavex."
    later = directions("Corivex for blue fever.", text).filter(drug_id="belavex")
    assert later["lean"].item() == pytest.approx(directions(text)["lean"].item())


def test_the_drugs_of_a_list_share_its_verb():
    alone = directions("Belavex prevented blue fever.")["lean"].item()
    listed = directions("Belavex and corivex prevented blue fever.")["lean"]
    assert listed.to_list() == pytest.approx([alone, alone])


def test_no_direction_is_given_without_a_sentence_that_names_both():
    found = directions("Belavex was given to all. They developed blue fever.")
    assert found["direction", "sentence", "n_abstracts"].rows() == [("unclear", None, 1)]


@pytest.mark.parametrize("texts", [(), ("",), ("Belavex alone.", None)])
def test_texts_without_a_pair_give_no_rows(texts):
    assert directions(*texts).is_empty()


def test_an_abstract_counts_once_however_often_it_repeats_itself():
    rows = [(0, 0.9, 0.0)] * 5 + [(1, 0.0, 0.9)]
    statements = pl.DataFrame(rows, ["doc_id", "treats", "causes"], orient="row").with_columns(
        drug_id=1, disease_id=1, sentence=pl.lit("A sentence.")
    )
    pair = pair_directions(statements).row(0, named=True)
    assert (pair["direction"], pair["lean"]) == ("unclear", pytest.approx(0))


def test_a_direction_is_carried_to_close_analogues_that_do_not_contradict_it():
    # Drugs 0 to 2 are close analogues, and 3 a distant one.
    likeness = np.array([[0, 0.8, 0.7, 0.2], [0.8, 0, 0.6, 0.2], [0.7, 0.6, 0, 0.2], [0.2] * 4])
    stated = [
        (0, "caused", "causes", -2),
        (2, "caused", "unclear", 0.3),
        (0, "reported once", "causes", -1),
        (0, "treated once", "treats", 2),
        (0, "treated twice", "treats", 2),
        (1, "treated twice", "treats", 2),
        (0, "disputed", "treats", 2),
        (1, "disputed", "causes", -2),
    ]
    pairs = pl.DataFrame(stated, ["drug", "disease", "direction", "lean"], orient="row")
    pairs = pairs.with_columns(pl.col("drug").cast(pl.UInt32), record=0, sentence="direction")
    pairs = pairs.with_columns(n_abstracts=pl.col("lean").abs().ceil())
    carried = _with_carried(pairs, likeness).drop_nulls("analogue").sort("disease")
    assert carried["drug", "disease", "direction", "analogue"].rows() == [
        (1, "caused", "causes", 0),
        (2, "treated twice", "treats", 0),
    ]


def test_one_inverse_gives_each_drugs_ridge_regression_on_the_others():
    rows = np.random.default_rng(0).random((5, 12))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    others = rows[1:].T
    expected = Ridge(2, fit_intercept=False).fit(others, rows[0]).predict(others)
    np.testing.assert_allclose(_from_other_drugs(rows)[0], expected)
