"""Drugs placed by the words of their abstracts: PMI, 80 components, t-SNE."""

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from reindicate.errors import require_extra
from reindicate.evidence.literature.corpus import Corpus, Matrix, sparse

N_COMPONENTS = 80
PERPLEXITY = 20
N_NEIGHBOURS = 50
MIN_DRUGS_FOR_TSNE = 10
DRUGS_AT_ONCE = 1000
DRUG = {"id": "drug_id", "name": "drug_name", "drug_key": "drug_key"}


def load_drug_words(
    connection: DuckDBPyConnection, corpus: Corpus
) -> tuple[pl.DataFrame, csr_array]:
    """The drugs on the map, and drug by word: the number of its abstracts that use the word."""
    cells = connection.sql(
        """
        with words as (
            select word, (row_number() over (order by word) - 1)::integer as number
            from literature.drug_words group by word having count(*) > 1
        )
        select profile, number, n_abstracts from literature.drug_words inner join words using (word)
        """
    ).pl()
    drugs = corpus.profiles[cells["profile"].unique().sort()]
    cells = cells.with_columns(pl.col("profile").rank("dense") - 1)
    return drugs, sparse(cells, (len(drugs), cells["number"].n_unique()))


def embed(words: csr_array, seed: int) -> Matrix:
    """Each drug's leading components of positive PMI, at unit length.

    PMI is largest for a word seen once, so it is weighted by the root of the word's share.
    """
    pmi = csr_array(normalize(words, norm="l1"))
    overall = words.sum(axis=0) / words.sum()
    pmi.data = np.log(pmi.data / overall[pmi.indices]).clip(min=0) * np.sqrt(pmi.data)
    pmi.eliminate_zeros()
    n_components = min(N_COMPONENTS, *pmi.shape)
    vectors, lengths, _ = randomized_svd(normalize(pmi), n_components, random_state=seed % 2**32)
    return normalize(vectors * lengths)


def map_drugs(drugs: pl.DataFrame, words: csr_array, seed: int) -> dict[str, pl.DataFrame]:
    """The marts drug_map and drug_neighbours; none if there are not two drugs to compare."""
    if len(drugs) < 2:
        return {}
    components = embed(words, seed)
    x, y = _lay_out(components, seed).T
    named = drugs.select(*DRUG, "atc_level_1", "n_abstracts").rename(DRUG)
    return {
        "drug_map": named.with_columns(x=x, y=y),
        "drug_neighbours": nearest_neighbours(named.select(DRUG.values()), components),
    }


def nearest_neighbours(drugs: pl.DataFrame, components: Matrix) -> pl.DataFrame:
    """Neighbours come from the cosine of the components, since t-SNE distorts distances."""
    n_neighbours = min(N_NEIGHBOURS, len(drugs) - 1)
    nearest, similarity = [], []
    for first in range(0, len(drugs), DRUGS_AT_ONCE):
        cosines = components[first : first + DRUGS_AT_ONCE] @ components.T
        np.fill_diagonal(cosines[:, first:], -np.inf)
        nearest.append(np.argsort(-cosines, axis=1, kind="stable")[:, :n_neighbours].copy())
        similarity.append(np.take_along_axis(cosines, nearest[-1], axis=1))
    drug, rank = np.indices((len(drugs), n_neighbours)).reshape(2, -1)
    neighbours = drugs[np.concatenate(nearest).ravel()]
    return (
        drugs[drug]
        .hstack(neighbours.rename(lambda name: name.replace("drug_", "neighbour_")))
        .with_columns(rank=rank + 1, similarity=np.concatenate(similarity).ravel())
    )


def _lay_out(components: Matrix, seed: int) -> Matrix:
    if len(components) < MIN_DRUGS_FOR_TSNE or components.shape[1] < 3:
        return np.pad(components, ((0, 0), (0, 2)))[:, :2]
    require_extra("text", "openTSNE")
    from openTSNE import TSNE

    perplexity = min(PERPLEXITY, (len(components) - 1) // 3)
    layout = TSNE(perplexity=perplexity, neighbors="exact", random_state=seed % 2**32)
    return np.asarray(layout.fit(components), np.float32)
