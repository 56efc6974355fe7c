"""dbt's counts, as sparse matrices."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reindicate.evidence.literature.subjects import Subjects

Rows = NDArray[np.int64]
Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Corpus:
    records: Rows
    """The warehouse's record of each abstract."""
    concepts: pl.DataFrame
    """concept (from 0), concept_id, name, group."""
    ancestors: pl.DataFrame
    """concept_id, ancestor_id."""
    counts: csr_array
    """Abstract by concept: the bag of concepts."""
    lineage: csr_array
    """Concept by heading: each concept under itself and under all that is above it."""
    profiles: pl.DataFrame
    """The profiles of `Subjects`, with n_abstracts."""
    members: csr_array
    """Profile by concept: the concepts that each profile stands for."""
    abstracts: csr_array
    """Profile by abstract: the abstracts that name each profile."""
    abstracts_with_subtypes: csr_array
    shared: csr_array
    """Drug profile by disease profile: the number of abstracts that name both."""
    uses: csr_array
    """Drug profile by disease profile: known uses."""
    contraindications: csr_array
    has_uses: bool
    """Whether any table of uses was given."""
    related: csr_array
    """Disease profile by disease profile: 1 where they are the same, or one is a subtype."""

    def rows(self, *kinds: str, min_abstracts: int) -> Rows:
        chosen = pl.col("kind").is_in(kinds) & (pl.col("n_abstracts") >= min_abstracts)
        return self.profiles.filter(chosen)["profile"].to_numpy().astype(np.int64)


def load_corpus(connection: DuckDBPyConnection, subjects: Subjects) -> Corpus:
    concepts = subjects.concepts.sort("concept_id").with_row_index("concept")
    connection.register("numbered_concepts", concepts.select("concept", "concept_id").to_arrow())
    bags = connection.sql(
        """
        select abstract, concept, n_mentions from literature.document_concepts
        inner join literature.modelled_abstracts using (record)
        inner join numbered_concepts using (concept_id)
        """
    ).pl()
    connection.unregister("numbered_concepts")
    records = connection.sql(
        "select record from literature.modelled_abstracts order by abstract"
    ).pl()
    naming = connection.sql(
        """
        select profile, abstract, is_subtype from literature.profile_abstracts
        inner join literature.modelled_abstracts using (record)
        """
    ).pl()
    shared = connection.sql(
        "select drug, disease, n_abstracts from literature.shared_abstracts"
    ).pl()
    sizes = connection.sql("select profile, n_abstracts from literature.profile_sizes").pl()

    profiles = subjects.profiles.join(sizes, on="profile", how="left", maintain_order="left")
    n_profiles, n_abstracts, n_concepts = len(profiles), len(records), len(concepts)
    under = pl.concat([concepts.select("concept_id", ancestor_id="concept_id"), subjects.ancestors])
    headings = under.join(concepts, on="concept_id").select(
        "concept", heading=pl.col("ancestor_id").rank("dense") - 1
    )
    diseases = profiles.filter(kind="disease").select("profile", concept_id="id")
    broader = sparse(
        under.join(diseases, on="concept_id")
        .join(diseases, left_on="ancestor_id", right_on="concept_id")
        .select("profile", "profile_right"),
        (n_profiles, n_profiles),
    )
    members = subjects.members.join(concepts, on="concept_id").select("profile", "concept")
    by_abstract = (n_profiles, n_abstracts)
    return Corpus(
        records=records["record"].to_numpy(),
        concepts=concepts,
        ancestors=subjects.ancestors,
        has_uses=subjects.has_uses,
        counts=sparse(bags, (n_abstracts, n_concepts)),
        lineage=sparse(headings, (n_concepts, headings["heading"].n_unique())),
        profiles=profiles.with_columns(pl.col("n_abstracts").fill_null(0)),
        members=sparse(members, (n_profiles, n_concepts)),
        abstracts=sparse(naming.filter(~pl.col("is_subtype")).drop("is_subtype"), by_abstract),
        abstracts_with_subtypes=sparse(naming.drop("is_subtype"), by_abstract),
        shared=sparse(shared, (n_profiles, n_profiles)),
        uses=sparse(subjects.uses, (n_profiles, n_profiles)),
        contraindications=sparse(subjects.contraindications, (n_profiles, n_profiles)),
        related=(broader + broader.T).sign().tocsr(),
    )


def sparse(cells: pl.DataFrame, shape: tuple[int, int]) -> csr_array:
    """`cells` holds each row number, column number and, unless all values are 1, value."""
    rows, columns, *given = (column.to_numpy() for column in cells)
    values = given[0].astype(np.float32) if given else np.ones(len(cells), np.float32)
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def row_of(matrix: csr_array, row: int) -> Rows:
    """The columns that are filled in one row."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
