"""All the evidence for a drug on one line, and how well each method finds known treatments."""

from functools import partial

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import Column, Section, element, figure, folded, note, part, table
from reindicate.report.drug_index import DrugIndex
from reindicate.report.figures.precision import precision_at_k
from reindicate.report.formats import Row, label, number, sentence_case, whole
from reindicate.report.published import Published
from reindicate.report.screen import Screen
from reindicate.report.sections.trial_table import DIFFERENCE, Q_VALUE, drug_cell, verdict_cell

MAX_UNTRIED_ROWS = 200
MAX_PRECLINICAL_ROWS = 15
KINDS_OF_EVIDENCE = (
    "status",
    "label_status",
    "literature_rank",
    "preclinical_score",
    "offlabel_probability",
)


def evidence(published: Published, screen: Screen | None) -> Section:
    """Absent with one kind of evidence, whose own section then says it all."""
    parts = []
    for (disease,), rows in published.grouped(
        "candidate_evidence", ("disease",), "position"
    ).items():
        if sum(any(row[kind] is not None for row in rows) for kind in KINDS_OF_EVIDENCE) > 1:
            parts.append(_evidence_table(disease, rows, screen, published.drugs))
    order = (
        "The trial decides a drug's place: candidates, then doubtful, no clear effect, not tried, "
        "unreliable and harmful. Other evidence orders drugs within the later groups, and never "
        "makes a candidate."
        if screen
        else "No trial was emulated, so drugs are ordered by how many other kinds of evidence "
        "point to them."
    )
    introduction = note(
        f"{order} A dash is missing evidence, not evidence against. Open a drug for all its "
        "evidence, and for why it stands where it does."
    )
    return Section(
        "evidence", "All the evidence", [introduction, *parts, _linkage(published)] if parts else []
    )


def _evidence_table(
    disease: str, rows: list[Row], screen: Screen | None, drugs: DrugIndex
) -> Markup:
    untried = [row for row in rows if row["status"] is None]
    left_out = {row["position"] for row in untried[MAX_UNTRIED_ROWS:]}
    shown = [_with_trial(row, screen) for row in rows if row["position"] not in left_out]
    outcome = (
        [Column("Outcome", "outcome", style="name")] if screen and len(screen.outcomes) > 1 else []
    )
    of_trial = [
        Column("Trial", _trial_cell, order=lambda row: row["trial"] and row["trial"].verdict.rank),
        *outcome,
        DIFFERENCE,
        Q_VALUE,
    ]
    columns = [
        Column("#", "position", whole),
        Column("Drug", partial(_drug, drugs), style="name"),
        *(of_trial if len(untried) < len(rows) else []),
        Column(
            "Label",
            _label_cell,
            help="Its status for this disease.",
            style="name",
            is_searched=False,
        ),
        Column(
            "Literature rank",
            lambda row: _rank(row["literature_rank"], row["n_literature_ranked"]),
            order="literature_rank",
            style="number",
        ),
        _nearest_column(drugs),
        Column("Pre-clinical score", "preclinical_score", number),
        Column("Off-label probability", "offlabel_probability", number),
    ]
    return part(
        sentence_case(disease),
        table(columns, shown, "Search drugs"),
        note(
            f"The table candidate_evidence has {len(left_out):,} more drugs with no trial."
            if left_out
            else ""
        ),
    )


def _with_trial(row: Row, screen: Screen | None) -> Row:
    trial = screen and screen.primary_trial(row["level"], row["drug_id"], row["outcome"])
    headline = {key: trial.headline[key] for key in formats.INTERVAL} if trial else {}
    return {**row, **headline, "trial": trial}


def _drug(drugs: DrugIndex, row: Row) -> Markup:
    if row["level"] == "ingredient":
        return drugs.link_by_key(row["drug_key"], row["drug_name"])
    return drug_cell(
        blocks.link(row["trial"] and row["trial"].anchor, row["drug_name"]), row["level"]
    )


def _trial_cell(row: Row) -> Markup:
    if not row["trial"]:
        # Under `outcomes: all`, most trials have no page of their own.
        return element("i", label(row["verdict"]) if row["verdict"] else "not tried")
    is_harm_elsewhere = row["has_harm"] and row["verdict"] != "harm"
    harm = element("small", "raises another risk") if is_harm_elsewhere else ""
    return blocks.link(row["trial"].anchor, verdict_cell(row["trial"])) + harm


def _label_cell(row: Row) -> Markup | None:
    if row["label_status"] is None:
        return None
    indication = element("small", row["indication"]) if row["indication"] else ""
    return element("span", label(row["finding"] or row["label_status"]), " ", indication)


def _rank(rank: int | None, n_ranked: int | None) -> str | None:
    return None if rank is None else f"{rank:,} of {whole(n_ranked)}"


def _nearest_column(drugs: DrugIndex) -> Column:
    def cell(row: Row) -> Markup | None:
        if row["nearest_treatment"] is None:
            return None
        basis = f"{number(row['nearest_similarity'])} by {label(row['nearest_basis'])}"
        return drugs.link_by_name(row["nearest_treatment"]) + element("small", basis)

    return Column(
        "Nearest known treatment", cell, order="nearest_similarity", style="name", is_searched=False
    )


def _linkage(published: Published) -> Markup:
    columns = [
        Column("Source", lambda row: label(row["source"])),
        Column("Drugs", "n_drugs", whole),
        Column("Linked", "n_linked", whole),
        Column("Unlinked", "n_unlinked", whole),
        Column(
            "Unlinked drugs",
            lambda row: formats.shortened(", ".join(row["unlinked_drugs"] or []), 300),
            style="prose",
        ),
    ]
    rows = published.rows("drug_linkage", "source")
    n_unlinked = sum(row["n_unlinked"] for row in rows)
    summary = f"{formats.counted(n_unlinked, 'drug name')} could not be linked across sources"
    return folded(summary, table(columns, rows)) if n_unlinked else blocks.NOTHING


def known_treatments(published: Published) -> Section:
    return Section(
        "known",
        "Known treatments",
        [_precision(published), _matches(published), _preclinical(published)],
    )


def _precision(published: Published) -> Markup:
    groups = published.grouped("precision_at_k", ("disease", "scope"), "k", "method")
    columns = [
        Column("Disease", "disease", style="name"),
        Column("Among", "scope"),
        Column("Method", lambda row: label(row["method"])),
        Column("K", "k", whole),
        Column("Precision", "precision", number),
        Column("Chance", "chance", number),
        Column("Drugs", "n_drugs", whole),
        Column("Known", "n_known", whole),
    ]
    every_row = [row for rows in groups.values() for row in rows]
    methods = sorted(
        {row["method"] for row in every_row}, key=lambda name: (name != "screen", name)
    )
    figures = (
        figure(f"{sentence_case(disease)}, among {scope}", precision_at_k(rows, methods))
        for (disease, scope), rows in groups.items()
    )
    return part(
        "Precision@K",
        blocks.side_by_side(*figures),
        folded("The numbers", table(columns, every_row)),
        explanation="The share of each method's top K drugs that are already known to treat the "
        "disease. A dashed line is chance. A true new use counts as a miss.",
    )


def _matches(published: Published) -> Markup:
    columns = [
        Column("Disease", "disease", style="name"),
        Column("Indication in the table", "indication", style="name"),
        Column("Matched by", lambda row: row["matched_by"] or "not matched: a near miss"),
        Column("Drugs", "n_drugs", whole),
    ]
    rows = published.rows("indication_matches", "disease", "matched_by", "indication")
    return folded("Which indications count as this disease", table(columns, rows))


def _preclinical(published: Published) -> Markup:
    groups = published.grouped("preclinical_scores", ("disease", "baseline"), "rank")
    drugs = published.drugs
    columns = [
        Column("Rank", "rank", whole),
        drugs.column("preclinical"),
        Column("Score", "score", number),
        Column("Known treatment", lambda row: "yes" if row["is_known"] else "no"),
        _nearest_column(drugs),
    ]
    rankings = (
        folded(
            f"{sentence_case(disease)}: the top drugs ({label(baseline)})",
            table(columns, rows[:MAX_PRECLINICAL_ROWS]),
        )
        for (disease, baseline), rows in groups.items()
    )
    validation = [
        Column("Baseline", lambda row: label(row["baseline"])),
        Column("Drugs with", "scope"),
        Column("AUC", "auc", number),
        Column("AUC within disease", "auc_within_disease", number),
        Column("K", "k", whole),
        Column("Precision", "precision", number),
        Column("Chance", "chance", lambda value: number(value, 3)),
        Column("Known pairs", "n_pairs", whole),
    ]
    return part(
        "Pre-clinical baselines",
        table(validation, published.rows("preclinical_validation", "scope", "baseline", "k")),
        *rankings,
        explanation="Drugs ranked by how much they resemble known treatments, and how well "
        "that finds known uses that were held out.",
    )
