"""The abstracts behind a drug's place in the literature."""

from markupsafe import Markup

from reindicate.report import blocks
from reindicate.report.blocks import Column, element
from reindicate.report.formats import Row, number

_RELATIONS = {"names_both": "both", "drug": "the drug", "disease": "the disease"}
_PUBMED = Markup(
    '<a href="https://pubmed.ncbi.nlm.nih.gov/{0}/" target="_blank" rel="noopener">{0}</a>'
)


def _pmid(citation: Row) -> str:
    pmid = str(citation["pmid"] or "")
    return _PUBMED.format(pmid) if pmid.isdigit() else f"none (document {citation['doc_id']})"


def citation_table(citations: list[Row]) -> Markup:
    columns = [
        Column("PMID", _pmid),
        Column("Title", "title", style="prose"),
        Column("Year", "year"),
        Column("About", lambda citation: _RELATIONS.get(citation["relation"]), style="term"),
    ]
    return blocks.table(
        columns, sorted(citations, key=lambda row: list(_RELATIONS).index(row["relation"]))
    )


def direction_in_words(row: Row) -> str | None:
    analogue = row["analogue_name"]
    return f"{row['direction']}, like {analogue}" if analogue else row["direction"]


def quotation(row: Row) -> Markup | None:
    if not row["sentence"]:
        return None
    return element("span", element("q", row["sentence"]), " PMID: ", _pmid(row))


def pair_evidence(ranking: Row, citations: list[Row]) -> Markup:
    """From a row of `literature_rankings`."""
    place = "set apart as a possible cause, or contraindicated"
    if ranking["rank"] is not None:
        place = (
            f"rank {ranking['rank']:,} of {ranking['n_ranked']:,}, z {number(ranking['z_score'])}"
        )
    elif not ranking["is_harm"]:
        place = "not ranked, since abstracts write of this disease as a side effect"
    direction = direction_in_words(ranking)
    said = f" Direction: {direction}." if direction else ""
    quoted = quotation(ranking)
    return Markup().join(
        [
            element("p", element("b", ranking["disease_name"]), f": {place}.{said}"),
            element("blockquote", quoted) if quoted else "",
            citation_table(citations),
        ]
    )
