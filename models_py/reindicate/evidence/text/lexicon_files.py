"""Read lexicons, each recognised by its name, XML root or columns."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text import mesh
from reindicate.evidence.text.documents import list_files
from reindicate.evidence.text.lexicon import GROUPS, Lexicon, merge_lexicons
from reindicate.evidence.text.umls import find_rrf, read_umls
from reindicate.ingest.files import column_names, read_table
from reindicate.ingest.files.scans import table_suffix
from reindicate.ingest.files.xml_records import xml_root

SUFFIXES = (".xml", ".csv", ".tsv", ".parquet")
PLAIN = ("concept_id", "term", "group")
MESH = ("mesh_id", "name", "synonyms", "tree_numbers")
GENES = ("gene_id", "symbol", "synonyms", "description")
DRUGBANK = ("drugbank id", "drugbank_id")


def load_lexicon(paths: Path | Iterable[Path]) -> Lexicon:
    """One lexicon from files and folders. Where two list the same term, the earlier wins."""
    paths = [paths] if isinstance(paths, Path) else list(paths)
    lexicons: list[Lexicon] = []
    mesh_files: list[pl.DataFrame] = []
    mesh_position = 0
    for path in paths:
        folder = path.parent if table_suffix(path) == ".rrf" else path
        if folder.is_dir() and (folder != path or find_rrf(folder, "MRCONSO")):
            lexicons.append(read_umls(folder))
            continue
        for file in list_files([path], SUFFIXES):
            content = _read_file(file)
            if isinstance(content, Lexicon):
                lexicons.append(content)
            else:
                mesh_position = mesh_position if mesh_files else len(lexicons)
                mesh_files.append(content)
    if mesh_files:
        lexicons.insert(mesh_position, mesh.mesh_lexicon(mesh_files))
    if not any(len(lexicon.terms) for lexicon in lexicons):
        raise ReindicateError(f"{', '.join(map(str, paths))}: the lexicon lists no terms")
    return merge_lexicons(lexicons)


def _read_file(path: Path) -> Lexicon | pl.DataFrame:
    """A lexicon, or MeSH records: MeSH comes in several files that only make sense together."""
    if table_suffix(path) == ".xml":
        is_drugbank = xml_root(path, (*mesh.XML_ROOTS, "drugbank")) == "drugbank"
        return _read_drugbank(path) if is_drugbank else mesh.read_mesh_xml(path)
    columns = set(column_names(path, (*PLAIN, *MESH, *GENES, *DRUGBANK)))
    if "mesh_id" in columns:
        return mesh.mesh_table_records(read_table(path, MESH[:2], MESH[2:]))
    if columns & set(DRUGBANK):
        return _read_drugbank(path)
    if "gene_id" in columns:
        return _read_genes(path)
    return _read_plain(path)


def _read_drugbank(path: Path) -> Lexicon:
    from reindicate.evidence.knowledge import read_drug_terms

    return Lexicon.of(read_drug_terms(path).with_columns(group=pl.lit("chemical")))


def _read_genes(path: Path) -> Lexicon:
    """NCBI Gene. Aliases of a few letters are left out, since most stand for something else."""
    aliases = pl.col("synonyms").fill_null("").str.split("|")
    telling = aliases.list.filter(
        pl.element().str.contains(r"^[A-Za-z]{3}.*\d|^[A-Z]{2}.{3}|^p\d\d$")
    )
    genes = read_table(path, GENES[:2], GENES[2:]).select(
        concept_id="NCBIGene:" + pl.col("gene_id"),
        term=pl.concat_list("symbol", "description", telling),
        group=pl.lit("gene"),
    )
    return Lexicon.of(genes.explode("term").drop_nulls())


def _read_plain(path: Path) -> Lexicon:
    table = read_table(path, PLAIN, ["parents"]).with_columns(pl.col("group").str.to_lowercase())
    for column in PLAIN:
        if table[column].has_nulls():
            row = table[column].is_null().arg_true()[0] + 1
            raise ReindicateError(
                f"{path}: row {row} has no {column}; fill it in or remove the row"
            )
    unknown = table.filter(~pl.col("group").is_in(GROUPS))["group"]
    if len(unknown):
        raise ReindicateError(f"{path}: {unknown[0]!r} is no group; use one of {', '.join(GROUPS)}")
    parents = table.select("concept_id", parent_id=pl.col("parents").str.split("|"))
    return Lexicon.of(
        table, parents.explode("parent_id").with_columns(pl.col("parent_id").str.strip_chars())
    )
