"""The UMLS Metathesaurus as a lexicon, from its RRF files."""

from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text.lexicon import NO_PARENTS, Lexicon
from reindicate.ingest.files.compression import check_gzip, is_gzip

# The semantic types of NLM's groups ANAT, CHEM, DISO, GENE and PHYS, in order of precedence.
SEMANTIC_TYPES = {
    "disorder": (19, 20, 33, 37, 46, 47, 48, 49, 50, 184, 190, 191),
    "chemical": (
        *(103, 104, 109, 110, 111, 114, 115, 116, 118, 119, 120, 121, 122, 123, 124, 125),
        *(126, 127, 129, 130, 131, 192, 195, 196, 197, 200),
    ),
    "gene": (28, 85, 86, 87, 88),
    "anatomy": (17, 18, 21, 22, 23, 24, 25, 26, 29, 30, 31),
    "physiology": (32, 39, 40, 41, 42, 43, 44, 45, 201),
}
# Longer strings are catalogue entries that nobody writes, and most of the memory.
LONGEST_TERM = 60
MRCONSO = {
    "concept_id": 0,
    "language": 1,
    "status": 2,
    "form": 4,
    "is_preferred": 6,
    "term": 14,
    "suppress": 16,
}
MRSTY = {"concept_id": 0, "semantic_type": 1}
MRREL = {"concept_id": 0, "relation": 3, "parent_id": 4}


def find_rrf(folder: Path, table: str) -> Path | None:
    names = (f"{table}.RRF", f"{table}.RRF.GZ")
    return next((path for path in sorted(folder.iterdir()) if path.name.upper() in names), None)


def read_umls(folder: Path) -> Lexicon:
    """English, unsuppressed terms of the five groups; parents too, if MRREL.RRF is there."""
    types = pl.LazyFrame(
        [(f"T{number:03}", group) for group in SEMANTIC_TYPES for number in SEMANTIC_TYPES[group]],
        schema=["semantic_type", "group"],
        orient="row",
    ).with_row_index("precedence")
    is_name = (pl.col("status") == "P") & (pl.col("form") == "PF") & (pl.col("is_preferred") == "Y")
    try:
        groups = (
            scan_rrf(folder, "MRSTY", MRSTY)
            .join(types, on="semantic_type")
            .group_by("concept_id")
            .agg(pl.col("group").sort_by("precedence").first())
        )
        terms = (
            scan_rrf(folder, "MRCONSO", MRCONSO)
            .filter(pl.col("term").str.len_chars() <= LONGEST_TERM, language="ENG", suppress="N")
            .join(groups, on="concept_id")
            .select("concept_id", "term", "group", is_synonym=~is_name)
            .sort("concept_id", "is_synonym", "term")
            .collect(engine="streaming")
        )
        parents = NO_PARENTS
        if find_rrf(folder, "MRREL"):
            relations = scan_rrf(folder, "MRREL", MRREL).filter(relation="PAR").drop("relation")
            parents = relations.unique(maintain_order=True).collect(engine="streaming")
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise ReindicateError(f"{folder}: not readable as UMLS RRF files: {cause}") from None
    return Lexicon.of(terms, parents)


def scan_rrf(folder: Path, table: str, columns: dict[str, int]) -> pl.LazyFrame:
    path = find_rrf(folder, table)
    if path is None:
        raise ReindicateError(f"{folder}: a UMLS lexicon needs {table}.RRF in this folder")
    if is_gzip(path):
        check_gzip(path)
    fields = pl.scan_csv(
        path, separator="|", has_header=False, quote_char=None, infer_schema=False, glob=False
    )
    return fields.select(pl.nth(position).alias(name) for name, position in columns.items())
