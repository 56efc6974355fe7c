"""What opens when a drug is chosen: one trial, in full."""

import math
from dataclasses import replace

from markupsafe import Markup

from reindicate.report import blocks, formats, holdout, manuscript, side_analyses
from reindicate.report.blocks import Column, element, figure, note, part, side_by_side, table
from reindicate.report.figures import diagnostics, effects
from reindicate.report.figures.effects import ForestRow
from reindicate.report.figures.time_course import effect_over_time
from reindicate.report.formats import Row, label, number, percent, sentence_case
from reindicate.report.screen import Screen, Trial
from reindicate.report.sections.classes import beside_members
from reindicate.report.sections.confirmation import result_badge
from reindicate.report.sections.trial_table import ARM_COUNTS, DIFFERENCE, STATUS, VERDICT
from reindicate.warehouse.stored import DRUG_KEY

MAX_OTHER_TRIALS = 12
MAX_POOL_ROWS = 10
MAX_ATTENTION_ROWS = 15

_CALIBRATIONS = {"screen": "learnt from all drugs", "trial": "widened by its own controls"}


def trial_panels(screen: Screen) -> list[Markup]:
    attention = screen.published.grouped("attention", (*DRUG_KEY, "propensity_model"), "position")
    panels = []
    for trial in screen.trials:
        other_models = [
            blocks.copy_from(other.anchor)
            for other in screen.by_drug[trial.drug]
            if other is not trial and all(other[k] == trial[k] for k in ("outcome", "comparator"))
        ]
        panels.append(
            blocks.panel(
                trial.anchor,
                _summary(screen, trial),
                _effect(screen, trial),
                _other_trials(screen, trial),
                blocks.reusable(_weighting(trial)),
                *other_models,
                _bias(trial),
                _pool(screen, trial),
                _attention(attention.get((*trial.drug, trial["propensity_model"]), [])),
                _baseline(screen, trial),
            )
        )
    return panels


def _summary(screen: Screen, trial: Trial) -> Markup:
    role = "primary" if trial["is_primary"] else "secondary"
    about = (
        f"{sentence_case(trial['level'])} {trial['drug_id']} · {trial['outcome']} · "
        f"{trial.analysis} · {role} analysis"
    )
    estimate = trial.estimate
    measures = {
        DIFFERENCE.title: formats.difference(trial.headline),
        "Shrunk risk ratio, for planning a trial": number(trial["shrunk_risk_ratio"]),
        "Risk difference, this trial alone (95% CI)": formats.difference(estimate),
        "Risk ratio": formats.ratio(estimate, "risk_ratio", "rr_"),
        "Hazard ratio": formats.ratio(estimate, "hazard_ratio", "hr_"),
        "p": formats.probability(trial["p_value"]),
        "q, corrected for many trials": formats.probability(trial["q_value"]),
        "Risk difference, unadjusted": formats.per_100(trial["crude_risk_difference"]),
        "Risk difference, weights alone": formats.per_100(trial["iptw_risk_difference"]),
    }
    counts = {
        f"Events / {arm}": (
            f"{formats.count(trial[f'events_{arm}'])} / {formats.count(trial[f'n_{arm}'])}"
        )
        for arm in ("users", "comparators")
    }
    measures = {name: text for name, text in measures.items() if text != formats.MISSING}
    is_ok = trial["status"] == "ok"
    if not is_ok:
        # A failed trial has no interval but its own.
        measures.pop(DIFFERENCE.title, None)
        measures = {name: element("s", text) for name, text in measures.items()}
    has_estimate = trial["risk_difference"] is not None
    words = [screen.risks_in_words(trial) if is_ok else "", trial.belief]
    if trial in screen.benefits:
        words.append(screen.label_sentence(trial))
    tested = screen.confirmations.get(trial)
    return Markup().join(
        [
            element(
                "header",
                element("h2", trial.name),
                trial.badge,
                result_badge(tested) if tested else "",
            ),
            element("p", about, style="note about"),
            screen.published.drugs.way_to_page("screen", trial["drug_id"]),
            element(
                "p", blocks.prose(" ".join(words)), style=f"belief {trial.verdict.name.lower()}"
            ),
            element("p", holdout.in_words(tested), style="belief") if tested else "",
            blocks.facts(((measures if has_estimate else {}) | counts).items()),
        ]
    )


def _effect(screen: Screen, trial: Trial) -> Markup:
    analyses, subgroups = side_analyses.sensitivity_analyses(trial), side_analyses.subgroups(trial)

    def beside_main(rows: list[Row], name: str) -> effects.Figure | None:
        others = [ForestRow(row["name"], row) for row in rows]
        main = replace(ForestRow.of(trial, name), estimate=trial.estimate, verdict="")
        return effects.forest([main, *others], "95% CI") if others else None

    columns = [
        Column("Analysis", "name"),
        replace(DIFFERENCE, title="Risk difference per 100 (95% CI)"),
        Column("Risk in users", "risk_users", percent),
        Column("Risk in comparators", "risk_comparators", percent),
        *ARM_COUNTS,
        STATUS,
    ]
    return part(
        "The effect",
        side_by_side(
            blocks.stacked(
                figure(
                    "Risk curves",
                    diagnostics.risk_curves(trial.details["risk_curves"]),
                    "Weighted risks with 95% bands, at the days marked. Numbers at risk are "
                    "unweighted; a dash is a withheld count.",
                ),
                figure(
                    "Effect over time",
                    effect_over_time(trial.details["effects_over_time"]),
                    "Among people still on their drug. A true effect usually lasts. One that is "
                    "gone after some months may come from an outcome that was coded late.",
                ),
            ),
            blocks.stacked(
                figure(
                    "Sensitivity analyses",
                    beside_main(analyses, "Main analysis"),
                    "A real effect should keep its side of the line. Death and loss of enrolment "
                    "are outcomes of their own, which could fake a benefit.",
                ),
                figure(
                    "Subgroups",
                    beside_main(subgroups, "Everyone"),
                    "Subgroups are exploratory: some will differ by chance.",
                ),
            ),
        ),
        blocks.folded("The numbers behind these analyses", table(columns, analyses + subgroups)),
        beside_members(screen, trial),
    )


def _other_trials(screen: Screen, trial: Trial) -> Markup:
    columns = [
        Column("Outcome", lambda row: blocks.link(row["trial"].anchor, row["outcome"])),
        Column("Analysis", lambda row: row["trial"].analysis),
        VERDICT,
        DIFFERENCE,
    ]
    others = [other for other in screen.by_drug[trial.drug] if other is not trial]
    rows = [other.row for other in others[:MAX_OTHER_TRIALS]]
    more = f"Shown: {len(rows)} of {len(others):,}." if len(rows) < len(others) else ""
    return part("Other trials of this drug", table(columns, rows), explanation=more)


def _weighting(trial: Trial) -> Markup:
    known = trial.diagnostics

    def by_arm(name: str, show: formats.Format) -> str:
        return f"{show(known[f'{name}_users'])} / {show(known[f'{name}_comparators'])}"

    before, after = (formats.whole(trial[f"n_unbalanced_{when}"]) for when in ("before", "after"))
    measures = {
        "Unbalanced covariates": f"{before} → {after} of {formats.whole(trial['n_covariates'])}",
        "Largest SMD after weighting": formats.WITHHELD
        if known["max_abs_smd"] is None
        else number(known["max_abs_smd"], 3),
        "In equipoise": percent(known["equipoise"]),
        "Detectable difference per 100": formats.per_100(
            known["minimum_detectable_risk_difference"]
        ),
        "Effective users / comparators": by_arm("effective", formats.whole),
        "Heaviest user / comparator": by_arm("max_weight_share", percent),
    }
    return part(
        f"Were the arms alike? ({label(trial['propensity_model'])} model)",
        blocks.facts(measures.items()) if trial["n_covariates"] else blocks.NOTHING,
        side_by_side(
            figure(
                "Covariate balance",
                diagnostics.balance(
                    diagnostics.worst_balanced(trial.details["covariate_balance"]),
                    known["max_abs_smd"],
                ),
                "Key covariates, and the worst before and after weighting. Circles should lie "
                "left of the dashed line. In a small trial chance alone puts some beyond it, "
                "which the status allows for.",
            ),
            blocks.stacked(
                figure(
                    "Propensity overlap",
                    diagnostics.overlap(trial.details["propensity_distribution"]),
                    "Bars are the arms as they came, and should overlap. Dotted lines are the arms "
                    "after weighting, and should coincide. Small bins are withheld.",
                ),
                figure(
                    "ROC curves",
                    diagnostics.roc(trial.details["roc_curves"], known),
                    "After weighting, the score should no longer tell the arms apart (AUC near "
                    "0.5). A well calibrated score follows the expected curve.",
                ),
            ),
        ),
    )


def _bias(trial: Trial) -> Markup:
    known = trial.diagnostics
    null_mean = known["null_mean"]
    measures = {
        "Estimable negative controls": formats.whole(known["n_negative_controls"]),
        "Calibration": _CALIBRATIONS.get(
            trial["calibration"], "yes" if trial["is_calibrated"] else "none"
        ),
        "Controls' average risk ratio": number(None if null_mean is None else math.exp(null_mean)),
        "Expected systematic error": number(known["expected_absolute_systematic_error"], 3),
        "Calibrated risk ratio": formats.ratio(
            trial.estimate, "calibrated_risk_ratio", "calibrated_"
        ),
        "Calibrated p": formats.probability(trial["calibrated_p_value"]),
        "E-value": number(trial["e_value"]),
        "E-value of the interval": number(trial["e_value_ci"]),
    }
    estimates = trial.details["negative_control_estimates"]
    drawn = diagnostics.shown_controls(estimates)
    caption = (
        "Conditions that the drug should not affect. Without bias, 19 in 20 fall between the "
        "dashed lines."
    )
    if n_withheld := sum(bool(row["is_estimable"]) for row in estimates) - len(drawn):
        caption += (
            f" Another {n_withheld} have few events and are withheld, which shifts those shown to "
            "the right. The calibration uses them all."
        )
    controls = figure(
        "Negative controls", diagnostics.negative_controls(drawn, trial.estimate), caption
    )
    if trial["risk_difference"] is None:
        return blocks.NOTHING
    shown = blocks.facts(each for each in measures.items() if each[1] != formats.MISSING)
    return part(
        "Could hidden bias explain it?",
        side_by_side(controls, shown) if controls else shown,
        explanation="" if controls else "No negative control can be shown for this trial.",
    )


def _pool(screen: Screen, trial: Trial) -> Markup:
    pool = sorted(trial.details["comparator_pools"], key=lambda row: -(row["weighted_share"] or 0))
    rows = [
        {
            **row,
            "own": screen.primary_trial("ingredient", row["comparator_drug_id"], trial["outcome"]),
        }
        for row in pool[:MAX_POOL_ROWS]
    ]
    columns = [
        Column(
            "Comparator drug",
            lambda row: screen.published.drugs.link(
                "screen", row["comparator_drug_id"], row["comparator_drug_name"]
            ),
            style="name",
        ),
        Column("Index dates", "n", formats.count),
        Column("Weighted share", "weighted_share", percent),
        Column("Its own trial", lambda row: row["own"] and row["own"].badge),
    ]
    explanation = (
        "The estimate is relative to these drugs: beside harmful ones, an inert drug looks helpful."
    )
    if len(pool) > len(rows):
        explanation += f" Shown: the {len(rows)} largest of {len(pool):,}."
    return part(
        "Who were the comparators?",
        table(columns, rows),
        _left_out(screen, trial),
        explanation=explanation,
    )


def _left_out(screen: Screen, trial: Trial) -> Markup:
    audit = screen.left_out.get((trial["outcome"], trial["propensity_model"]), [])
    names = [f"{row['drug_name']} ({row['reason']} it)" for row in audit[:MAX_POOL_ROWS]]
    if trial["comparator"] != "pooled" or not names:
        return blocks.NOTHING
    if len(audit) > len(names):
        names.append(formats.counted(len(audit) - len(names), "other"))
    return note(
        f"Left out of every pool for {trial['outcome']}, since they evidently move it: "
        f"{formats.listed(names)}."
    )


def _attention(rows: list[Row]) -> Markup:
    def of_kind(kind: str, title: str) -> Markup:
        own = [row for row in rows if row["kind"] == kind and row["attention_share"] is not None]
        if kind == "code":
            own = sorted(own, key=lambda row: -row["attention_share"])[:MAX_ATTENTION_ROWS]
        return figure(title, diagnostics.attention(own))

    return part(
        "What did the network look at?",
        side_by_side(
            of_kind("code", "Attention by code"),
            of_kind("time", "Attention by time before the start"),
        ),
        explanation="Where in users' histories it looked to tell who starts this drug. This "
        "describes prescribing, not how the drug works.",
    )


def _baseline(screen: Screen, trial: Trial) -> Markup:
    if not trial.details["covariate_balance"]:
        return blocks.NOTHING
    rows = manuscript.baseline(trial)
    name, *values = rows[0]
    columns = [Column(name, name, style="name"), *(Column(v, v, style="number") for v in values)]
    return part(
        "Baseline characteristics",
        note(
            "Key covariates, and those most imbalanced before or after weighting, unless too rare "
            "to publish. SMD is the absolute standardised mean difference. ",
            blocks.download(
                "Save baseline table (CSV)",
                "baseline_characteristics.csv",
                manuscript.baseline_csv(screen, [(trial, rows)]),
            ),
        ),
        table(columns, rows),
    )
