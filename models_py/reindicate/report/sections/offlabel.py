"""Drugs that seem to be in use for conditions that they are not known to treat."""

from typing import Any

from reindicate.report import formats
from reindicate.report.blocks import Column, Section, element, note, part, table
from reindicate.report.formats import label, number, percent, sentence_case, whole
from reindicate.report.published import Published
from reindicate.report.sections.text_runs import what_was_read

MAX_ROWS = 500


def what_the_data_add(ablation: list[dict[str, Any]]) -> str:
    """From a run's rows of `offlabel_ablation`."""
    by_features = {row["feature_set"]: row for row in ablation}
    if not (used := next((row for row in ablation if row["is_selected"]), None)):
        return ""
    source = used["evidence_source"]
    alone = by_features.get("data alone", used)
    if "tables alone" not in by_features and not used["feature_set"].endswith("empirical"):
        return ""
    text = (
        f"The {source} alone tell held-out known uses from other pairs with an AUC of "
        f"{number(alone['auc'], 2)}, where chance is 0.5."
    )
    if tables := by_features.get("tables alone"):
        with_data, without = used["f1"] or 0, tables["f1"] or 0
        text += (
            f" They change F1 by {with_data - without:+.3f}: the tables alone reach {without:.3f}."
        )
    return text


def offlabel(published: Published) -> Section:
    if "offlabel" not in published.runs:
        return Section("offlabel", "Off-label use", [])
    uses = published.frame("offlabel_uses")
    risk = [
        Column("Severity", "severity", number),
        Column("Rank by risk", "risk_rank", whole),
    ]
    direction = [Column("The notes say", "direction", help="Treats, if their sentences say so.")]
    rows = uses.sort("rank").head(MAX_ROWS).to_dicts()
    columns = [
        Column("Rank", "rank", whole),
        published.drugs.column("offlabel"),
        Column("Used for", "indication_name", style="name"),
        Column("Probability", "probability", lambda value: number(value, 3)),
        Column(
            "Patients", "n_patients", formats.count, help="With both the drug and the condition."
        ),
        Column("On the drug", "n_drug_patients", formats.count),
        *(direction if any(row["direction"] for row in rows) else []),
        Column(
            "Drug came first",
            "drug_first_fraction",
            percent,
            help="A high share points to a side effect rather than a use.",
        ),
        *(risk if any(row["risk_rank"] is not None for row in rows) else []),
    ]
    found = f"{formats.counted(uses.height, 'likely off-label use')}"
    if rows:
        found += f", from {rows[0]['evidence_source']}, ordered by patients"
    ablation = [
        Column("Features", lambda row: sentence_case(label(row["feature_set"]))),
        Column("Classifier", lambda row: label(row["classifier"])),
        Column("Used", lambda row: element("b", "yes") if row["is_selected"] else "no"),
        Column("Number of features", "n_features", whole),
        Column("Test pairs", "n_test", whole),
        *(
            Column(title, title.lower(), lambda value: number(value, 3))
            for title in ("Precision", "Specificity", "Recall", "F1", "AUC")
        ),
    ]
    tests = published.rows("offlabel_ablation", "classifier", "n_features")
    return Section(
        "offlabel",
        "Off-label use",
        [
            element(
                "p", f"{found}. That a drug is used for a condition does not show that it works."
            ),
            note(what_the_data_add(tests)),
            table(columns, rows, "Search drugs or conditions"),
            note(f"Shown: the first {MAX_ROWS}." if uses.height > MAX_ROWS else ""),
            part(
                "How well known uses are recognised",
                table(ablation, tests),
                explanation="On held-out pairs, by the features that the classifier is given.",
            ),
            what_was_read(published, "offlabel_summary"),
        ],
    )
