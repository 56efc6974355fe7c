"""Mondo's cross-references, which say that ids of different vocabularies are one disease."""

import gzip
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge.facts import Facts
from reindicate.ingest.files import read_table
from reindicate.terminology.identifiers import self_describing

# ICD and OMIM are left out: a code there often covers several diseases, or part of one.
VOCABULARIES = ("mondo", "mesh", "umls", "snomed", "doid", "orphanet", "efo", "ncit")
OBO_LINE = r'^(?:id: (MONDO:\d+)|xref: (\S+) .*"MONDO:equivalentTo")'


def with_cross_references(facts: Facts, paths: Iterable[Path]) -> Facts:
    """Add to each use the other ids of its disease, after its own."""
    tables = [read_cross_references(path) for path in paths]
    if not tables:
        return facts
    references = pl.concat(tables).unique()
    # An id that Mondo gives to several diseases would merge them.
    sure = references.filter(pl.len().over("identifier") == 1)
    uses = facts.uses.with_row_index("use")
    others = (
        uses.select("use", identifier="disease_ids")
        .explode("identifier")
        .join(sure, on="identifier")
        .select("use", "mondo_id")
        .join(sure, on="mondo_id")
        .group_by("use")
        .agg(others=pl.col("identifier").sort())
    )
    ids = pl.concat_list("disease_ids", pl.col("others").fill_null([]))
    uses = uses.join(others, on="use", how="left", maintain_order="left")
    uses = uses.with_columns(disease_ids=ids.list.unique(maintain_order=True))
    return replace(facts, uses=uses.drop("use", "others"))


def read_cross_references(path: Path) -> pl.DataFrame:
    """mondo_id and identifier, from mondo.obo, an SSSOM file or a table of the three ids."""
    if not path.is_file():
        raise ReindicateError(f"{path}: no such file; correct knowledge.cross_references")
    name = path.name.lower()
    pairs = _obo(path) if ".obo" in name else _sssom(path) if ".sssom" in name else _table(path)
    pairs = pairs.select(self_describing(pl.col(each)).alias(each) for each in pairs.columns)
    vocabulary = pl.col("identifier").str.split(":").list.first()
    pairs = pairs.drop_nulls().filter(vocabulary.is_in(VOCABULARIES))
    if pairs.is_empty():
        raise ReindicateError(f"{path}: holds no exact cross-references of Mondo's diseases")
    return pl.concat([pairs, pairs.with_columns(identifier="mondo_id")]).unique()


def _lines(path: Path) -> pl.Series:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            return pl.Series("line", file.read().splitlines(), pl.String)
    except (OSError, EOFError, UnicodeDecodeError):
        raise ReindicateError(f"{path}: is cut short or is not UTF-8; download it again") from None


def _obo(path: Path) -> pl.DataFrame:
    lines = _lines(path)
    stanza = pl.lit(lines.str.starts_with("[").cum_sum())
    found = lines.str.extract_groups(OBO_LINE).struct.unnest()
    return found.select(mondo_id=pl.col("1").max().over(stanza), identifier="2")


def _sssom(path: Path) -> pl.DataFrame:
    lines = _lines(path)
    rows = lines.filter(~lines.str.starts_with("#")).str.split("\t")
    header, wanted = rows.head(1).explode().to_list(), ("subject_id", "predicate_id", "object_id")
    if not set(wanted) <= set(header):
        raise ReindicateError(f"{path}: an SSSOM file needs the columns {', '.join(wanted)}")
    subject, predicate, other = (
        rows.list.get(header.index(column), null_on_oob=True) for column in wanted
    )
    pairs = pl.DataFrame({"mondo_id": subject, "identifier": other})
    return pairs.filter(predicate == "skos:exactMatch")


def _table(path: Path) -> pl.DataFrame:
    number = pl.col("mondo_id").str.extract(r"(\d+)$").str.zfill(7)
    return read_table(path, ("mondo_id", "ontology", "ontology_id")).select(
        mondo_id="mondo:" + number, identifier=pl.format("{}:{}", "ontology", "ontology_id")
    )
