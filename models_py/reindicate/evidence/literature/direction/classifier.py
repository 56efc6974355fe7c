"""A logistic regression that reads a statement as "treats", "causes" or neither.

`python -m benchmarks.literature_fit` makes weights.csv from BC5CDR's training relations (Li et al.
2016, curated at CTD) and DrugCentral's indications (Ursu et al. 2017, CC BY 4.0).
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import softmax

from reindicate.evidence.literature.direction.statements import Statements, find_statements

WEIGHTS_FILE = Path(__file__).with_name("weights.csv")
DIRECTIONS = ("treats", "causes")
INTERCEPT = "(intercept)"


def read_directions(
    documents: pl.DataFrame, mentions: pl.DataFrame, drug_ids: pl.Series | None = None
) -> pl.DataFrame:
    """doc_id, drug_id, disease_id, sentence, and the probabilities `treats` and `causes`.

    The arguments and the rows are those of `find_statements`.
    """
    return classify(find_statements(documents, mentions, drug_ids), shipped_weights())


@cache
def shipped_weights() -> pl.DataFrame:
    """feature, treats, causes: each feature's log odds against "neither"."""
    return pl.read_csv(WEIGHTS_FILE, glob=False)


def classify(statements: Statements, weights: pl.DataFrame) -> pl.DataFrame:
    odds = weights.select(*DIRECTIONS, neither=0.0)
    logits = odds.filter(weights["feature"] == INTERCEPT).to_numpy() + sum(
        (matrix @ odds.to_numpy())[rows]
        for matrix, rows in feature_matrices(statements, weights["feature"])
    )
    shares = softmax(logits, axis=1)
    return statements.rows.drop(statements.features).with_columns(
        treats=shares[:, 0], causes=shares[:, 1]
    )


def feature_matrices(
    statements: Statements, features: pl.Series
) -> list[tuple[csr_array, np.ndarray]]:
    """For each kind of feature, a matrix and each statement's row in it.

    Statements share the features of their text, drug and disease, which are thus held only once.
    """
    columns = features.to_frame("feature").with_row_index("column")
    matrices = []
    for name, cells in statements.features.items():
        rows = statements.rows[name].to_numpy()
        known = cells.join(columns, on="feature")
        shape = int(rows.max(initial=0)) + 1, len(features)
        matrices.append(
            (csr_array((known["value"], (known["number"], known["column"])), shape), rows)
        )
    return matrices
