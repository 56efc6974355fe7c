"""A trial's published verdict in the report's words, with what else bears on believing it."""

from enum import Enum

from reindicate.report import formats
from reindicate.report.formats import Row

_CHALLENGES = {
    "class_challenge": "against drugs of its own class",
    "lag_challenge": "when early outcomes were left out",
}


class Verdict(Enum):
    """The values of the column `verdict`, in the order in which the report lists trials."""

    CANDIDATE = "Candidate"
    DOUBTFUL = "Doubtful"
    HARM = "Harm"
    NO_CLEAR_EFFECT = "No clear effect"
    UNRELIABLE = "Unreliable"

    @classmethod
    def of(cls, estimate: Row) -> "Verdict":
        return cls[estimate["verdict"].upper()]

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


def belief(estimate: Row, diagnostics: Row, harms: list[str]) -> str:
    """The verdict's reason, explained. `harms` are the outcomes that the drug seems to cause."""
    verdict, reason = Verdict.of(estimate), estimate["verdict_reason"]
    if verdict is Verdict.UNRELIABLE:
        if detail := estimate["status_detail"]:
            reason = f"{reason.rstrip('.')} ({detail.rstrip('.')})."
        return f"{reason} The trial says nothing for or against an effect on this outcome."
    sentences = [reason]
    if estimate["direction"] == "benefit":
        if harms:
            sentences.append(harms_in_words(harms))
        sentences += ["It is a lead, not proof.", *_challenges(estimate), *_hidden_bias(estimate)]
    elif estimate["direction"] == "harm":
        sentences.append("That may mean harm, better comparators, or sicker people getting it.")
        sentences += _hidden_bias(estimate)
    else:
        sentences += _no_clear_effect(estimate, diagnostics)
    if estimate["risk_difference"] is None:
        sentences.append("The figures are withheld, since they would reveal a small count.")
    if estimate["has_unequal_loss"]:
        sentences.append("The arms left the database at different rates, which can bias it.")
    return " ".join(sentences)


def harms_in_words(harms: list[str]) -> str:
    return f"But its users had a higher risk of {formats.some_of(harms)}." if harms else ""


def _challenges(estimate: Row) -> list[str]:
    """A failed challenge is in the verdict's own reason."""

    def where(result: str) -> list[str]:
        return [words for column, words in _CHALLENGES.items() if estimate[column] == result]

    sentences = []
    if held := where("held"):
        sentences.append(f"Most of the benefit remained {formats.listed(held)}.")
    if untested := where("not_challenged"):
        sentences.append(f"It could not be checked {formats.listed(untested, 'or')}.")
    return sentences


def _hidden_bias(estimate: Row) -> list[str]:
    sentences = [
        "It stands after allowing for the bias that negative controls reveal."
        if estimate["is_calibrated"]
        else "It is not calibrated by negative controls, so bias from unrecorded causes is unknown."
    ]
    if estimate["time_course"] == "lasts":
        sentences.append("It did not fade among people who stayed on the drug.")
    return [*sentences, *filter(None, [e_value_in_words(estimate)])]


def e_value_in_words(estimate: Row) -> str:
    if estimate["e_value"] is None:
        return ""
    return (
        f"An unrecorded cause tied to both drug and outcome by a risk ratio of "
        f"{formats.number(estimate['e_value'], 1)} could explain it away."
    )


def _no_clear_effect(estimate: Row, diagnostics: Row) -> list[str]:
    lower, upper = (formats.headline(estimate)[key] for key in ("ci_lower", "ci_upper"))
    if lower is None or upper is None:
        return []
    if lower > 0 or upper < 0:
        return ["The interval excludes zero, but it makes no allowance for either."]
    sentences = [
        f"The data fit anything from {formats.per_100(-lower)} fewer to "
        f"{formats.per_100(upper)} more outcomes per 100 people."
    ]
    if detectable := diagnostics.get("minimum_detectable_risk_difference"):
        sentences.append(f"An effect below {formats.per_100(detectable)} per 100 could be missed.")
    return sentences
