"""How far to believe one estimate: a label, and the reasons in plain words."""

from enum import Enum

from reindicate.report import formats
from reindicate.report.formats import Row

NOTABLE_HARMFUL_SHARE = 0.1

STATUSES = {
    "ok": "Passed every diagnostic.",
    "no_comparators": "One arm is empty.",
    "too_few_events": "Both arms together have too few events to estimate a risk.",
    "too_few_comparators": "Under liu2021, the pool is too small to redraw comparators at 1:3.",
    "too_few_people": "An arm's effective sample size is too small to judge balance.",
    "inseparable": "Another ingredient nearly always starts with this one.",
    "no_overlap": "Users and comparators are too different to compare.",
    "extreme_weights": "A few people carry too much of an arm's weight.",
    "unbalanced": "The arms still differ after weighting.",
    "short_follow_up": "Too few people are followed to the end of follow-up.",
    "competing_death": "Fewer outcomes may be due to more deaths.",
    "harmful_comparators": "It looks helpful only beside comparators that look harmful.",
    "failed": "The estimate could not be computed.",
}

_CHALLENGES = {
    "class_challenge": (
        "against drugs of its own class",
        "it may be a class effect, or reflect why such drugs are prescribed",
    ),
    "lag_challenge": (
        "when early outcomes were left out",
        "people who were about to fall ill may have been given other drugs",
    ),
}


class Verdict(Enum):
    """In the order in which the report lists trials."""

    CANDIDATE = "Candidate"
    DOUBTFUL = "Doubtful candidate"
    LOWER_RISK = "Lower risk (secondary)"
    HIGHER_RISK = "Higher risk"
    UNCLEAR = "No clear effect"
    WITHHELD = "Withheld"
    UNRELIABLE = "Not reliable"
    NO_ESTIMATE = "No estimate"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


def judge(estimate: Row, fdr: float) -> Verdict:
    difference, q_value = estimate["risk_difference"], estimate["q_value"]
    if estimate["is_candidate"]:
        is_doubtful = estimate["challenge"] == "failed" or estimate["protocol"] == "liu2021"
        return Verdict.DOUBTFUL if is_doubtful else Verdict.CANDIDATE
    if estimate["status"] != "ok":
        return Verdict.NO_ESTIMATE if difference is None else Verdict.UNRELIABLE
    if difference is None:
        return Verdict.WITHHELD
    if q_value is None or q_value >= fdr:
        return Verdict.UNCLEAR
    return Verdict.HIGHER_RISK if difference > 0 else Verdict.LOWER_RISK


def belief(
    estimate: Row, diagnostics: Row, verdict: Verdict, harms: list[str], harmful_share: float
) -> str:
    """`harms` are the outcomes whose risk the drug seems to raise; `harmful_share` of its
    comparators took a drug that seems to raise this one."""
    if verdict in (Verdict.UNRELIABLE, Verdict.NO_ESTIMATE):
        return _failure(estimate, verdict)
    if verdict is Verdict.WITHHELD:
        return "The estimate is withheld, since it would reveal a small count of people."
    if verdict is Verdict.UNCLEAR:
        sentences = _no_clear_effect(estimate, diagnostics)
    else:
        sentences = [_finding(estimate, verdict), *_challenges(estimate), *_hidden_bias(estimate)]
    is_benefit = verdict not in (Verdict.UNCLEAR, Verdict.HIGHER_RISK)
    if is_benefit and harms:
        sentences.insert(1, f"But its users had a higher risk of {formats.listed(harms)}.")
    if is_benefit and harmful_share >= NOTABLE_HARMFUL_SHARE:
        sentences.append(
            f"{harmful_share:.0%} of its comparators took drugs that seem to raise the risk, "
            "which flatters it."
        )
    if estimate["has_unequal_loss"]:
        sentences.append("The arms left the database at different rates, which can bias it.")
    if estimate["protocol"] == "liu2021":
        sentences.append("This design looks into the future, which can fake an effect.")
    return " ".join(sentences)


def _failure(estimate: Row, verdict: Verdict) -> str:
    opening = "Do not rely on this estimate." if verdict is Verdict.UNRELIABLE else "No estimate."
    reason = STATUSES.get(estimate["status"], f"Its status is {estimate['status']}.")
    if detail := estimate["status_detail"]:
        reason = f"{reason.rstrip('.')} ({detail.rstrip('.')})."
    return f"{opening} {reason} The trial says nothing for or against the drug."


def _finding(estimate: Row, verdict: Verdict) -> str:
    if verdict is Verdict.HIGHER_RISK:
        others = (
            "comparators that protect, or sicker people getting this drug"
            if estimate["comparator"] == "pooled"
            else "a better comparator, or sicker people getting this drug"
        )
        return f"Users fared worse than chance explains. That may mean harm, {others}."
    if verdict is Verdict.LOWER_RISK:
        return (
            "Users fared better than chance explains, but this is a secondary analysis, "
            "which cannot make a candidate."
        )
    opening = "Treat with doubt" if verdict is Verdict.DOUBTFUL else "A lead, not proof"
    return f"{opening}: users fared better than chance explains, and the diagnostics passed."


def _challenges(estimate: Row) -> list[str]:
    def where(result: str) -> list[tuple[str, str]]:
        return [words for column, words in _CHALLENGES.items() if estimate[column] == result]

    sentences = [
        f"Most of the benefit vanished {test}: {doubt}." for test, doubt in where("failed")
    ]
    if held := where("held"):
        sentences.append(
            f"Most of the benefit remained {formats.listed(test for test, _ in held)}."
        )
    if untested := where("not_challenged"):
        tests = formats.listed((test for test, _ in untested), "or")
        sentences.append(f"It could not be checked {tests}.")
    return sentences


def _hidden_bias(estimate: Row) -> list[str]:
    sentences = [
        "It stands after allowing for the bias that negative controls reveal."
        if estimate["is_calibrated"]
        else "It is not calibrated by negative controls, so bias from unrecorded causes is unknown."
    ]
    if estimate["e_value"] is not None:
        sentences.append(
            f"An unrecorded cause tied to both drug and outcome by a risk ratio of "
            f"{formats.number(estimate['e_value'], 1)} could explain it away."
        )
    return sentences


def _no_clear_effect(estimate: Row, diagnostics: Row) -> list[str]:
    lower, upper = estimate["ci_lower"], estimate["ci_upper"]
    if lower is None or upper is None:
        return ["No clear effect, and no interval can be shown."]
    if lower > 0 or upper < 0:
        causes = "chance, given how many trials were run"
        if estimate["is_calibrated"]:
            causes += ", or the bias that negative controls reveal"
        return [f"No clear effect: the interval excludes zero, but that could be {causes}."]
    sentences = [
        f"No clear effect: the data fit anything from {formats.per_100(-lower)} fewer to "
        f"{formats.per_100(upper)} more outcomes per 100 people."
    ]
    if detectable := diagnostics.get("minimum_detectable_risk_difference"):
        sentences.append(f"An effect below {formats.per_100(detectable)} per 100 could be missed.")
    return sentences
