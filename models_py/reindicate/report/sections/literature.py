"""Drugs that the literature discusses in the same terms as the disease."""

from markupsafe import Markup

from reindicate.evidence.literature.lookups import SIDE_EFFECT, is_side_effect
from reindicate.report import blocks, formats
from reindicate.report.addresses import address, distinct_names
from reindicate.report.blocks import Column, Section, element, figure, folded, note, part, table
from reindicate.report.figures.literature import stacked_topics
from reindicate.report.formats import Row, label, number, percent, sentence_case, whole
from reindicate.report.published import Published
from reindicate.report.sections.citations import citation_table, direction_in_words, quotation
from reindicate.report.sections.text_runs import what_was_read

MAX_RANKED_ROWS = 50
MAX_OTHER_PAIRS = 300
DRUG_MAP = "drug_map.html"
PAIR = ("disease_id", "drug_id")
MAX_HARM_ROWS = 100
CAUTION = (
    "Closeness in the literature is not benefit. A program reads whether a drug treats or causes "
    "a disease, and it misses some side effects, so read the abstracts."
)
NO_CANDIDATE = "No drug is convincing enough to be a candidate. These are merely the closest."


def literature(published: Published) -> Section:
    if "literature" not in published.runs:
        return Section("literature", "Literature", [])
    rankings = published.frame("literature_rankings")
    topics = {row["topic_id"]: row["label"] for row in published.rows("literature_topics")}
    shares = published.grouped("literature_topic_shares", ("disease_id",))
    harms = published.grouped("literature_harms", ("disease_id",), "drug_name")
    explanations = {
        name: published.grouped(f"literature_{name}", PAIR, "position")
        for name in ("shared_topics", "shared_concepts", "citations")
    }
    parts: list[Markup] = []
    panels: list[Markup] = []
    studied = rankings.filter("is_study_disease").sort("disease_name", "rank", "drug_id")
    for (disease_id, disease), ranked in studied.group_by(
        "disease_id", "disease_name", maintain_order=True
    ):
        rows = ranked.filter(ranked["rank"] <= MAX_RANKED_ROWS).to_dicts()
        names = distinct_names({row["drug_id"]: (row["drug_name"], row["drug_id"]) for row in rows})
        for row in rows:
            why = {
                name: of.get((disease_id, row["drug_id"]), []) for name, of in explanations.items()
            }
            if why["shared_topics"]:
                row["anchor"] = address("pair", names[row["drug_id"]], disease)
                panels.append(_pair_panel(published, row, why, topics))
            else:
                row["anchor"] = published.drugs.anchor("literature", row["drug_id"])
        chart = stacked_topics(shares.get((disease_id,), []), topics)
        drugs = [row for row in rows if row["level"] != "class"]
        classes = [row for row in rows if row["level"] == "class"]
        caveat = "" if any(row["is_candidate"] for row in drugs) else NO_CANDIDATE
        parts.append(
            part(
                f"Closest to {disease}",
                note(f"{SIDE_EFFECT}." if is_side_effect(ranked) else caveat),
                table(_COLUMNS, drugs, "Search drugs"),
                figure(
                    "Shared topics",
                    chart,
                    "The disease's largest topics, and their share in each drug.",
                ),
                folded("Drug classes", table(_COLUMNS, classes)),
                explanation=f"Up to {MAX_RANKED_ROWS} drugs. Open one for the topics, concepts and "
                "abstracts behind its rank.",
            )
        )
        parts.append(_harms(published, disease, harms.get((disease_id,), [])))
    others = rankings.filter(~rankings["is_study_disease"], level="ingredient")
    others = others.drop_nulls("rank")
    closest = others.sort("z_score", "disease_id", "drug_id").head(MAX_OTHER_PAIRS).to_dicts()
    for row in closest:
        row["anchor"] = published.drugs.anchor("literature", row["drug_id"])
    pairs = table(
        [Column("Disease", "disease_name", style="name"), *_COLUMNS], closest, "Search pairs"
    )
    return Section(
        "literature",
        "Literature",
        [
            element("p", CAUTION, style="banner"),
            *parts,
            folded("The closest pairs for other diseases", pairs)
            if parts
            else part("The closest pairs", pairs),
            _drug_map(published),
            _validation(published),
            what_was_read(published, "literature_summary"),
            *panels,
        ],
    )


def _known(row: Row) -> str | None:
    return {True: "yes", False: "no"}.get(row["is_known_indication"])


def _harms(published: Published, disease: str, rows: list[Row]) -> Markup:
    columns = [
        published.drugs.column("literature"),
        Column("Contraindicated", lambda row: "yes" if row["is_contraindicated"] else None),
        _DIRECTION,
        Column("Naming both", "n_shared_abstracts", whole),
        _QUOTE,
    ]
    most_named = sorted(rows, key=lambda row: -row["n_shared_abstracts"])
    return part(
        f"May cause {disease}, or contraindicated",
        table(columns, most_named[:MAX_HARM_ROWS], "Search drugs"),
        explanation=f"Up to {MAX_HARM_ROWS} drugs. None is a candidate, or counts as support.",
    )


_DIRECTION = Column(
    "Direction", direction_in_words, help="What the abstracts say it does.", style="term"
)
_QUOTE = Column("Clearest sentence", quotation, style="prose")
_COLUMNS = [
    Column("Rank", "rank", whole),
    Column("Drug", lambda row: blocks.link(row.get("anchor"), row["drug_name"]), style="name"),
    Column("z", "z_score", number, help="Below zero is closer than the average drug."),
    Column("Candidate", lambda row: "yes" if row["is_candidate"] else "no"),
    _DIRECTION,
    Column(
        "In the top 15",
        "top_15_share",
        lambda v: formats.MISSING if v is None else f"{v:.0%}",
        help="The share of resamples of the abstracts.",
    ),
    Column("Disease's rank for the drug", "disease_rank", whole),
    Column("Abstracts", "n_drug_abstracts", whole),
    Column("Naming both", "n_shared_abstracts", whole),
    Column("Listed indication", _known, help="In the study's table of indications."),
    _QUOTE,
]


def _pair_panel(
    published: Published, row: Row, why: dict[str, list[Row]], topics: dict[int, str]
) -> Markup:
    topic_columns = [
        Column("Topic", lambda topic: topics.get(topic["topic_id"]), style="prose"),
        Column("Share in the drug", "drug_share", percent),
        Column("Share in the disease", "disease_share", percent),
    ]
    concepts = "; ".join(concept["concept_name"] for concept in why["shared_concepts"])
    return blocks.panel(
        row["anchor"],
        element("header", element("h2", f"{row['drug_name']} and {row['disease_name']}")),
        note(f"Rank {row['rank']:,} of {row['n_ranked']:,}, z {number(row['z_score'])}. {CAUTION}"),
        published.drugs.way_to_page("literature", row["drug_id"]),
        part(f"Direction: {direction_in_words(row)}", quotation(row) or blocks.NOTHING),
        part("Shared topics", table(topic_columns, why["shared_topics"])),
        part("Shared concepts", element("p", concepts) if concepts else blocks.NOTHING),
        part("Abstracts to read", citation_table(why["citations"])),
    )


def _drug_map(published: Published) -> Markup:
    n_drugs = published.frame("drug_map").height
    if not n_drugs:
        return blocks.NOTHING
    return element(
        "p",
        Markup('<a href="{0}">{0}</a>').format(DRUG_MAP),
        f", a separate file beside this one, maps {n_drugs:,} drugs by the words used about them.",
    )


def _validation(published: Published) -> Markup:
    columns = [
        Column("Ranker", lambda row: sentence_case(label(row["ranker"]))),
        Column("Known pairs", "n_pairs", whole),
        Column("True drug first", "top_1_share", percent),
        Column("AUC", "auc", number),
        Column("Accuracy", "accuracy", number),
        Column("Balanced accuracy", "balanced_accuracy", number),
        Column("Precision", "precision", number),
    ]
    return part(
        "How well it finds known indications",
        table(columns, published.rows("literature_validation", "ranker")),
        explanation="Each known treatment is ranked among nine random drugs, so chance puts it "
        "first 10% of the time.",
    )
