"""Every drug against every diagnosis group: a heat map, and each one's ranking.

A hundred thousand pairs would not fit as HTML, so they are packed once, and `pairs.js` draws the
map, the rankings and each pair's panel from them.
"""

from collections.abc import Callable

import polars as pl
from markupsafe import Markup

from reindicate.pages import script_json
from reindicate.report import blocks, formats
from reindicate.report.addresses import address, distinct_names
from reindicate.report.blocks import Column, Section, element, note, part, table
from reindicate.report.formats import Row, counted
from reindicate.report.rendering import render
from reindicate.report.screen import Screen
from reindicate.report.verdict import Verdict

# A cell is a shade darker for each of these that its p-value is below, and darkest for a finding.
SHADES = (0.05, 0.01, 0.001)
DRUG = ["level", "drug_id"]

_FIGURES: dict[str, Callable[[Row], str]] = {
    f"Risk difference per 100 ({formats.HEADLINE_INTERVAL})": lambda row: formats.difference(
        formats.headline(row)
    ),
    "Risk ratio (95% CI), calibrated where controls allow": lambda row: (
        formats.ratio(row, "calibrated_risk_ratio", "calibrated_")
        if row["is_calibrated"]
        else formats.ratio(row, "risk_ratio", "rr_")
    ),
    "q, corrected for all pairs": lambda row: formats.probability(row["q_value"]),
    "Risk in users": lambda row: formats.percent(row["risk_users"]),
    "Risk in comparators": lambda row: formats.percent(row["risk_comparators"]),
}


def all_outcomes(screen: Screen) -> Section:
    if not screen.has_all_outcomes:
        return Section("pairs", "Every drug and disease", [])
    pairs = _pairs(screen)
    drugs, outcomes = _strongest_first(pairs, DRUG), _strongest_first(pairs, ["outcome"])
    names = distinct_names(
        {(row["level"], row["drug_id"]): (row["drug_name"], row["drug_id"]) for row in drugs}
    )
    for row in drugs:
        row["name"] = names[row["level"], row["drug_id"]]
        row["anchor"] = address("outcomes", row["name"])
    for row in outcomes:
        row["name"], row["anchor"] = row["outcome"], address("drugs", row["outcome"])
    return Section(
        "pairs",
        "Every drug and disease",
        [
            note(_introduction(screen, pairs, len(drugs), len(outcomes))),
            Markup(render("heat_map.html")),
            blocks.panel("pairs/data", _packed(screen, pairs, drugs, outcomes)),
            blocks.side_by_side(
                _leaders("Diseases for a drug", drugs, "Drug", "outcome"),
                _leaders("Drugs for a disease", outcomes, "Disease", "drug_name"),
            ),
        ],
    )


def _pairs(screen: Screen) -> pl.DataFrame:
    ranks = screen.published.frame("pair_rankings").select(
        *DRUG, "outcome", "rank_for_drug", "rank_for_outcome", best_ratio="risk_ratio"
    )
    p_value = pl.coalesce("calibrated_p_value", "p_value")
    depth = pl.sum_horizontal(*(p_value < limit for limit in SHADES))
    shade = (
        pl.when(pl.col("direction").is_not_null())
        .then((len(SHADES) + 1) * pl.when(direction="benefit").then(-1).otherwise(1))
        .otherwise(depth * (pl.col("best_ratio") - 1).sign())
    )
    return screen.pairs.join(ranks, [*DRUG, "outcome"]).with_columns(
        pl.col("drug_name").fill_null(pl.col("drug_id")), shade=shade.fill_null(0).cast(pl.Int8)
    )


def _strongest_first(pairs: pl.DataFrame, subject: list[str]) -> list[dict]:
    """Each drug's or outcome's first-ranked pair, with its tally of verdicts."""
    rank = "rank_for_drug" if subject == DRUG else "rank_for_outcome"
    tally = {
        "n_candidates": pl.col("verdict") == "candidate",
        "n_harms": pl.col("verdict") == "harm",
        "n_findings": pl.col("direction").is_not_null(),
        "total_shade": pl.col("shade").cast(pl.Int32).abs(),
    }
    return (
        pairs.with_columns(**{name: each.sum().over(subject) for name, each in tally.items()})
        .filter(pl.col(rank) == 1)
        .sort(
            ["n_candidates", "n_findings", "total_shade", *subject],
            descending=[True, True, True, *[False] * len(subject)],
        )
        .to_dicts()
    )


def _introduction(screen: Screen, pairs: pl.DataFrame, n_drugs: int, n_outcomes: int) -> str:
    own = [r["outcome"] for r in screen.published.rows("outcome_groups") if not r["is_screened"]]
    return (
        f"{counted(n_drugs, 'drug')} by {counted(n_outcomes, 'diagnosis group')}, with false "
        f"discoveries controlled over all pairs. Each had a first pass, and "
        f"{counted(int((~pairs['is_first_pass']).sum()), 'possible finding')} had a full trial. "
        "Among so many pairs, chance alone colours one cell in twenty: go by the marks."
        + (f" Left out as the disease itself: {formats.listed(own)}." if own else "")
    )


def _leaders(title: str, rows: list[dict], subject: str, other: str) -> Markup:
    def first(row: Row) -> Markup:
        return element("span", row[other], element("small", Verdict.of(row).value))

    columns = [
        Column(subject, lambda row: blocks.link(row["anchor"], row["name"]), style="name"),
        Column("Candidates", "n_candidates", formats.whole),
        Column("Harms", "n_harms", formats.whole),
        Column("Closest to a benefit", first, style="name", is_searched=False),
    ]
    return part(
        title,
        table(columns, rows, f"Search {subject.lower()}s"),
        explanation=f"Open a {subject.lower()} for its whole ranking.",
    )


def _packed(screen: Screen, pairs: pl.DataFrame, drugs: list[dict], outcomes: list[dict]) -> Markup:
    """Columns with a value for each pair. Drugs, outcomes and reasons are positions in lists."""
    drug_numbers = {(row["level"], row["drug_id"]): at for at, row in enumerate(drugs)}
    outcome_numbers = {row["outcome"]: at for at, row in enumerate(outcomes)}
    reasons: dict[tuple[str, str, str], int] = {}
    records = []
    for row in pairs.sort(*DRUG, "outcome").iter_rows(named=True):
        trial = screen.primary_trial(row["level"], row["drug_id"], row["outcome"])
        reason = row["verdict"], Verdict.of(row).value, _reason(row)
        records.append(
            (
                drug_numbers[row["level"], row["drug_id"]],
                outcome_numbers[row["outcome"]],
                reasons.setdefault(reason, len(reasons)),
                row["shade"],
                row["rank_for_drug"],
                row["rank_for_outcome"],
                trial.anchor if trial else "",
                # An estimate that failed its diagnostics would only mislead.
                *(
                    show(row) if row["status"] == "ok" else formats.MISSING
                    for show in _FIGURES.values()
                ),
                *(
                    f"{formats.count(row[f'events_{arm}'])} / {formats.count(row[f'n_{arm}'])}"
                    for arm in ("users", "comparators")
                ),
            )
        )
    drug, outcome, why, shade, for_drug, for_outcome, anchor, *figures = zip(*records, strict=True)
    titles = [*_FIGURES, "Events / users", "Events / comparators"]
    data = {
        "drugs": [[row["name"], row["anchor"]] for row in drugs],
        "outcomes": [[row["name"], row["anchor"]] for row in outcomes],
        "reasons": list(reasons),
        "drug": drug,
        "outcome": outcome,
        "reason": why,
        "shade": shade,
        "rankForDrug": for_drug,
        "rankForOutcome": for_outcome,
        "trial": anchor,
        "figures": list(zip(titles, figures, strict=True)),
        "about": f"Risk over {screen.follow_up}",
    }
    return Markup('<script type="application/json">{}</script>').format(script_json(data))


def _reason(row: Row) -> str:
    sentences = [row["verdict_reason"]]
    if row["status"] != "ok" and row["status_detail"]:
        sentences.append(f"{formats.sentence_case(row['status_detail'])}.")
    if row["status"] == "ok" and row["risk_difference"] is None:
        sentences.append("The figures are withheld, since they would reveal a small count.")
    if row["is_first_pass"] and row["verdict"] != "doubtful":
        sentences.append("It had only the first pass. For a full trial, name the outcome.")
    elif not row["is_first_pass"]:
        sentences.append("It was refitted in full, and results.duckdb has its diagnostics.")
    return " ".join(sentences)
