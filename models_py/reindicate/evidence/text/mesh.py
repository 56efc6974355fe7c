"""MeSH as a lexicon, from NLM's XML or from tables."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from reindicate.evidence.text.lexicon import Lexicon
from reindicate.ingest.files.xml_records import xml_records

XML_ROOTS = ("DescriptorRecordSet", "SupplementalRecordSet")
RECORD = pl.Schema(
    {
        "concept_id": pl.String(),
        "terms": pl.List(pl.String),
        "trees": pl.List(pl.String),
        "headings": pl.List(pl.String),
        "stated_group": pl.String(),
        "entries": pl.List(pl.Struct({"term": pl.String, "entry_id": pl.String})),
    }
)
# A descriptor belongs to the first group that has a branch above it. Hormones, toxins and
# antibodies are given as drugs; other proteins count with the genes that encode them. D27 holds
# actions, such as "anticoagulants", which are no substance, but also androgens, estrogens,
# progestins and oral contraceptives.
BRANCHES = (
    ("disorder", r"^(C|F03)"),
    ("chemical", r"^D27\.505\.696\.(399\.472\.(161|277|858)|875\.360\.276\.210)$"),
    ("chemical", r"^(D06|D12\.776\.124\.486\.485\.114\.224)"),
    (
        "gene",
        r"^(D08\.811|D08\.244|D12\.776|D12\.644\.(276|360)|D13\.444|D23\.(050|101|529)|G05\.360)",
    ),
    ("chemical", r"^D(?:[01]|2[0-6])"),
    ("anatomy", r"^A(0|1[0-7])"),
    ("physiology", r"^(G0[3-9]|G1[0-4]|F01\.(145\.126|470)|F02\.(463\.425|830)|D27)"),
)
# Headings in the chemical branches that name no substance that could be given.
KINDS_OF_MATTER = """
    Aerosols|Antibodies, Monoclonal|Biogenic Amines|Carbohydrates|Cell Extracts|Colloids|
    Delayed-Action Preparations|Dietary Carbohydrates|Dietary Fats|Drinking Water|Drug Carriers|
    Dust|Electrolytes|Emulsions|Excipients|Free Radicals|Gases|Hormones|Anions|Cations|Isotopes|
    Ketone Bodies|Lipid Peroxides|Lipids|Liposomes|Metals|Minerals|Neuropeptides|Ointments|
    Ophthalmic Solutions|Peptides|Phospholipids|Plant Extracts|Polymers|Polysaccharides|Prodrugs|
    Radioisotopes|Reactive Nitrogen Species|Reactive Oxygen Species|Suppositories|
    Thiobarbituric Acid Reactive Substances|Vaccines|Venoms
"""
# Peptide hormones that are measured and not given. They count with the other proteins.
MEASURED_HORMONES = """
    Adiponectin|Atrial Natriuretic Factor|beta-Endorphin|C-Peptide|Cholecystokinin|
    Corticotropin-Releasing Hormone|Gastrins|Ghrelin|Leptin|Luteinizing Hormone|
    Natriuretic Peptide, Brain|Natriuretic Peptide, C-Type|Natriuretic Peptides|Prolactin|
    Vasoactive Intestinal Peptide
"""
SUPPLEMENTARY_CLASSES = {"1": "chemical", "3": "disorder"}


def read_mesh_xml(path: Path) -> pl.DataFrame:
    """Descriptors (desc20XX.xml) or supplementary concepts (supp20XX.xml), a row each."""
    rows = []
    for record in xml_records(path, XML_ROOTS, ("DescriptorRecord", "SupplementalRecord")):
        is_descriptor = record.tag == "DescriptorRecord"
        kind = "Descriptor" if is_descriptor else "SupplementalRecord"
        is_drug = record.find("PharmacologicalActionList") is not None
        stated_group = "chemical" if is_drug else SUPPLEMENTARY_CLASSES.get(record.get("SCRClass"))
        terms = [record.findtext(f"{kind}Name/String")]
        terms += [term.text for term in record.iterfind("ConceptList/Concept/TermList/Term/String")]
        headings = record.iterfind("HeadingMappedToList/*/DescriptorReferredTo/DescriptorUI")
        trees = [tree.text for tree in record.iterfind("TreeNumberList/TreeNumber")]
        parents = [(heading.text or "").lstrip("*") for heading in headings]
        entries = [
            {"term": term.text, "entry_id": concept.findtext("ConceptUI")}
            for concept in record.iterfind("ConceptList/Concept[@PreferredConceptYN='N']")
            for term in concept.iterfind("TermList/Term/String")
        ]
        rows.append((record.findtext(f"{kind}UI"), terms, trees, parents, stated_group, entries))
    return pl.DataFrame(rows, schema=RECORD, orient="row")


def mesh_table_records(table: pl.DataFrame) -> pl.DataFrame:
    """From mesh_id, name, synonyms and tree_numbers. A table with no tree numbers lists drugs."""
    has_trees = table["tree_numbers"].count() > 0
    return table.select(
        concept_id="mesh_id",
        terms=pl.concat_str("name", "synonyms", separator="|", ignore_nulls=True).str.split("|"),
        trees=pl.col("tree_numbers").str.split("|"),
        headings=pl.lit([], pl.List(pl.String)),
        stated_group=pl.lit(None if has_trees else "chemical", pl.String),
        entries=pl.lit([], RECORD["entries"]),
    )


def mesh_lexicon(files: Iterable[pl.DataFrame]) -> Lexicon:
    """One lexicon from the records of several files, the fullest of which gives the hierarchy."""
    largest_first = sorted(files, key=len, reverse=True)
    records = pl.concat(
        file.with_columns(file=pl.lit(number)) for number, file in enumerate(largest_first)
    ).with_columns(
        # A record newer than the tables' ids still names a concept.
        pl.col("concept_id").fill_null("MeSH:" + pl.col("terms").list.first())
    )
    trees = records.select("concept_id", "file", tree="trees").explode("tree").drop_nulls()
    branch = pl.coalesce(
        pl.when(pl.col("tree").str.contains(pattern)).then(number)
        for number, (_, pattern) in enumerate(BRANCHES)
    )
    by_branch = trees.group_by("concept_id").agg(branch=branch.min()).drop_nulls()
    groups = pl.concat(
        [
            _named(records, KINDS_OF_MATTER, "physiology"),
            _named(records, MEASURED_HORMONES, "gene"),
            records.select("concept_id", group="stated_group").drop_nulls(),
            by_branch.select(
                "concept_id",
                group=pl.col("branch").replace_strict(
                    dict(enumerate(group for group, _ in BRANCHES)), return_dtype=pl.String
                ),
            ),
        ]
    ).unique("concept_id", keep="first")
    terms = records.select("concept_id", "file", term="terms").explode("term")

    # Tree numbers move between years, so a parent is only looked for in the same file.
    above = trees.with_columns(pl.col("tree").str.extract(r"^(.+)\.\d+$")).join(
        trees.rename({"concept_id": "parent_id"}), on=["file", "tree"], maintain_order="left"
    )
    mapped_to = records.select("concept_id", parent_id="headings").explode("parent_id")
    lexicon = Lexicon.of(
        terms.join(groups, on="concept_id", maintain_order="left"),
        pl.concat([above.select("concept_id", "parent_id"), mapped_to]),
    )
    left_out = (
        records.join(groups, on="concept_id", how="anti")
        .group_by("concept_id", maintain_order=True)
        .agg(pl.col("terms").first(), is_unclassified=pl.col("trees").list.len().sum() == 0)
    )
    return replace(lexicon, entry_terms=_entry_terms(records, terms), left_out=left_out)


def _entry_terms(records: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """The XML marks them. With tables, they are what a smaller table adds to a descriptor."""
    marked = records.select("concept_id", "entries").explode("entries").unnest("entries")
    added = terms.filter(
        pl.col("file").min().over("concept_id", "term") > pl.col("file").min().over("concept_id")
    )
    return pl.concat([marked.drop_nulls("term"), added.drop("file")], how="diagonal")


def _named(records: pl.DataFrame, names: str, group: str) -> pl.DataFrame:
    is_named = pl.col("terms").list.first().is_in([name.strip() for name in names.split("|")])
    return records.filter(is_named).select("concept_id", group=pl.lit(group))
