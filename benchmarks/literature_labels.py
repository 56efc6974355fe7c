"""Known uses and harms as pairs of MeSH ids, and which of them may be fitted to.

Uses are split by a hash of the disease's id, and harms by BC5CDR's own training and development
sets. Nothing is fitted or tuned on the other half.
"""

import gzip
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.literature_study import DATA
from reindicate.evidence.knowledge import link_knowledge, read_facts
from reindicate.evidence.text import load_lexicon
from reindicate.terminology.diseases import DiseaseMatcher

PAIR = ["drug_id", "disease_id"]
DRUGCENTRAL = DATA / "drugs/drugcentral/drug_indication.tsv.gz"
OTHER_USES = (DATA / "drugs/repodb/repodb.tsv.gz", DATA / "drugs/medi/MEDI_01212013_HPS_0.csv.gz")


def id_hash(ids):
    return np.array([zlib.crc32(each.encode()) for each in ids])


def is_tuned_on(ids):
    return id_hash(ids) % 2 == 0


def harms(part):
    """pmid, drug_id, disease_id: the chemical-induced diseases of a BC5CDR set."""
    with gzip.open(DATA / f"text/bc5cdr/CDR_{part}Set.PubTator.txt.gz", "rt") as file:
        lines = [line.rstrip().split("\t") for line in file]
    rows = [(fields[0], *fields[2:]) for fields in lines if len(fields) == 4]
    return pl.DataFrame(rows, ["pmid", *PAIR], orient="row")


def uses(*paths, loosest="qualified"):
    knowledge = link_knowledge(read_facts([*paths, DATA / "drugs/drugbank_4"]), _mesh()[0])
    known = knowledge.uses.filter("is_known_use").with_columns(disease_key="disease_name")
    return (
        known.join(_mesh()[1].link(known, loosest), on="disease_key")
        .join(knowledge.links, on="drug_key")
        .select("drug_id", disease_id="concept_id")
        .unique()
    )


def physician_labelled_uses():
    """The pairs that PharmacotherapyDB's curators marked as modifying or relieving the disease."""
    table = pl.read_csv(DATA / "drugs/pharmacotherapydb/indications.tsv.gz", separator="\t")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "uses.csv")
        table.remove(category="NOT").select("drugbank_id", "drug", "disease").write_csv(path)
        return uses(path)


def disease_ids():
    return _mesh()[2]


@cache
def _mesh():
    lexicon = load_lexicon(DATA / "text/mesh")
    unclassified = lexicon.left_out.filter("is_unclassified")
    drugs = pl.concat(
        [
            lexicon.concepts.filter(pl.col("group").is_in(["chemical", "gene"])).drop("group"),
            unclassified.select("concept_id", name=pl.col("terms").list.first()),
        ]
    ).select(drug_id="concept_id", drug_name="name", vocabulary=pl.lit("lexicon"))
    disorders = lexicon.terms.filter(group="disorder")
    return drugs, DiseaseMatcher(disorders), disorders["concept_id"].unique()
