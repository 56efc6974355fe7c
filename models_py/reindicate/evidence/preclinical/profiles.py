"""Numeric profiles that users bring: a row per drug, and a column per protein, assay or gene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge import Facts
from reindicate.evidence.knowledge.plain_table import (
    DRUG_COLUMNS,
    HEADINGS,
    drug_records,
    plain_facts,
    plain_headings,
)
from reindicate.evidence.knowledge.reading import heading, spellings
from reindicate.ingest.files import column_names, read_table

MIN_COLUMNS = 3
MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "."]
SUMMARY_ROWS = ["total", "grand total", "sum", "mean", "average"]
LOOKS_NUMERIC = r"(?i)^\W?[\d.,]+(e\W?\d+)?$"
DRUG_HEADINGS = [name for plain in DRUG_COLUMNS for name in (plain, *HEADINGS[plain].split())]


@dataclass(frozen=True)
class Profile:
    name: str
    facts: Facts
    """Its drugs, to be linked with everything else."""
    records: pl.DataFrame
    """source and record of each row of `values`."""
    values: np.ndarray
    text_columns: list[str]
    """Those without a single number, such as remarks, which are left out."""


def read_profile(path: Path) -> Profile:
    columns = column_names(path, spellings(DRUG_HEADINGS))
    found = {heading(column): column for column in columns if heading(column) in DRUG_HEADINGS}
    if not found:
        raise ReindicateError(f"{path}: has no column that names drugs; head one `drug`")
    table = read_table(path, list(found.values()), keep_all=True)
    drugs = table.select(
        pl.col(found[name]).alias(plain) for name, plain in plain_headings(list(found)).items()
    )
    if "drug" in drugs and drugs["drug"].str.to_lowercase().is_in(SUMMARY_ROWS).any():
        raise ReindicateError(f"{path}: has a row of totals or means among the drugs; remove it")
    others = table.drop(found.values())
    has_number = others.select(pl.all().str.contains(LOOKS_NUMERIC).any())
    numbers = others.select(column for column in others.columns if has_number[column].item())
    if numbers.width < MIN_COLUMNS or numbers.is_empty():
        raise ReindicateError(
            f"{path}: needs rows with at least {MIN_COLUMNS} columns of numbers beside the drug"
        )
    return Profile(
        name=path.name.split(".")[0],
        facts=plain_facts(drugs, str(path)),
        records=drug_records(drugs, str(path)).select("source", "record"),
        values=_numbers(numbers, path),
        text_columns=others.drop(numbers.columns).columns,
    )


def _numbers(table: pl.DataFrame, path: Path) -> np.ndarray:
    cells = pl.concat(table.get_columns()).rename("cell").str.replace("\N{MINUS SIGN}", "-")
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    if len(with_comma) and with_comma.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all():
        raise ReindicateError(
            f"{path}: the comma in {with_comma[0]!r} may mark decimals or thousands; "
            "save numbers with a decimal point and no thousands separator"
        )
    values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_number = values.is_finite().fill_null(False)
    unread = (~is_number & ~cells.str.to_lowercase().is_in(MISSING)).fill_null(False).arg_true()
    if len(unread):
        raise ReindicateError(
            f"{path}: column {table.columns[unread[0] // table.height]!r} holds "
            f"{cells[unread[0]][:40]!r}, which is no number; correct it, or remove the column"
        )
    return values.to_numpy().reshape(table.width, table.height).T
