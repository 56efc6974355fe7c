"""A trial's sensitivity analyses and subgroups, each row with a `name` to show."""

from reindicate.report.formats import Row, label, sentence_case
from reindicate.report.screen import Trial

_ANALYSES = {
    "same_class": "Against its own class",
    "whole_pool": "Against the whole pool",
    "without_harmful_comparators": "Without harmful comparators",
    "lagged": "Early outcomes left out",
    "per_protocol": "While on the drug",
    "intention_to_treat": "Whether or not still on the drug",
    "outcome_or_death": "Outcome or death",
    "death": "Death",
    "loss_of_enrolment": "Loss of enrolment",
}


def sensitivity_analyses(trial: Trial) -> list[Row]:
    secondary = {row["analysis"]: row for row in trial.details["secondary_estimates"]}
    return [
        {**secondary[key], "name": _ANALYSES.get(key, sentence_case(label(key)))}
        for key in _ANALYSES | secondary
        if key in secondary
    ]


def subgroups(trial: Trial) -> list[Row]:
    return [{**row, "name": _subgroup_name(row)} for row in trial.details["subgroup_estimates"]]


def _subgroup_name(row: Row) -> str:
    prefix = "" if row["dimension"] == "sex" and row["subgroup"] != "unknown" else row["dimension"]
    return sentence_case(f"{prefix} {row['subgroup']}".strip())
