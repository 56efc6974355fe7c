"""The ingredients of brands and combination products."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text.umls import scan_rrf
from reindicate.ingest.files import read_table

_COLUMNS = ("product", "ingredient")
_RXNCONSO = {"rxcui": 0, "vocabulary": 11, "term_type": 12, "name": 14}
_RXNREL = {"rxcui": 0, "other_rxcui": 4, "relation": 7}
_MADE_OF = ["tradename_of", "has_tradename", "has_part", "part_of"]


def read_products(paths: Iterable[Path]) -> pl.DataFrame:
    """One row per `product` and `ingredient`, both by name."""
    tables = [_from_rxnorm(path) if path.is_dir() else _from_table(path) for path in paths]
    empty = pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.String))
    return pl.concat([empty, *tables]).unique().sort(_COLUMNS)


def _from_table(path: Path) -> pl.DataFrame:
    table = read_table(path, _COLUMNS)
    if len(table.drop_nulls()) < len(table):
        raise ReindicateError(f"{path}: a row lacks its product or ingredient; fill in both")
    ingredients = pl.col("ingredient").str.split("|")
    return table.with_columns(ingredients).explode("ingredient").select(pl.all().str.strip_chars())


def _from_rxnorm(folder: Path) -> pl.DataFrame:
    names = scan_rrf(folder, "RXNCONSO", _RXNCONSO).filter(vocabulary="RXNORM")
    products = names.filter(pl.col("term_type").is_in(["BN", "MIN"]))
    ingredients = names.filter(term_type="IN")
    return (
        scan_rrf(folder, "RXNREL", _RXNREL)
        .filter(pl.col("relation").is_in(_MADE_OF))
        .join(products.select("rxcui", product="name"), on="rxcui")
        .join(ingredients.select(other_rxcui="rxcui", ingredient="name"), on="other_rxcui")
        .select(_COLUMNS)
        .collect()
    )
