"""Numbers and names as a clinician reads them. Any published value may be null."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

Row = Mapping[str, Any]
Format = Callable[[Any], str]

MISSING = "\N{EN DASH}"
WITHHELD = "withheld"
MAX_NAMES = 6
INTERVAL = ("risk_difference", "ci_lower", "ci_upper")

HEADLINE_INTERVAL = "screen-wide interval"
HEADLINE_EXPLAINED = (
    "Screen-wide intervals allow for the number of trials, and for any bias that negative "
    "controls show. They are wider than 95% ones, and exclude zero only for a finding."
)

_LABELS = {
    "pooled": "other drugs",
    "same_class": "same class",
    "named": "named drugs",
    "lstm": "LSTM",
    "lstm_per_drug": "LSTM per drug",
    "svm": "SVM",
    "listed": "known use",
    "F": "women",
    "M": "men",
}


def label(term: str | None) -> str:
    """One of the product's own terms, never a name from the data."""
    return MISSING if term is None else _LABELS.get(term, term.replace("_", " "))


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def count(value: float | None) -> str:
    return WITHHELD if value is None else f"{value:,.0f}"


def whole(value: float | None) -> str:
    return number(value, 0)


def number(value: float | None, digits: int = 2) -> str:
    return MISSING if value is None else f"{value:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def per_100(value: float | None, scale: float | None = None) -> str:
    """Rare outcomes get more decimals: enough to show `scale`, or else the value itself."""
    if value is None:
        return MISSING
    size = abs(scale or value) * 100
    return number(value * 100, 1 if size >= 1 or size == 0 else 2 if size >= 0.1 else 3)


def percent(value: float | None) -> str:
    return MISSING if value is None else f"{per_100(value)}%"


def probability(value: float | None) -> str:
    if value is None:
        return MISSING
    return "<0.001" if value < 0.001 else number(value, 3 if value < 0.1 else 2)


def difference(row: Row) -> str:
    """A risk difference per 100 people, with its interval."""
    estimate, lower, upper = (row[key] for key in INTERVAL)
    width = None if lower is None or upper is None else upper - lower
    return _with_interval(*(per_100(value, width) for value in (estimate, lower, upper)))


def headline(trial: Row) -> Row:
    """A trial's row, with the risk difference and interval that agree with its verdict.

    They allow for the controls' bias and the number of trials. Failed trials have none, and
    neither do runs stored in format 1.
    """
    if trial["adjusted_risk_difference"] is None:
        return trial
    return {**trial, **{key: trial[f"adjusted_{key}"] for key in INTERVAL}}


def ratio(row: Row, name: str, prefix: str) -> str:
    keys = (name, f"{prefix}ci_lower", f"{prefix}ci_upper")
    return _with_interval(*(number(row[key]) for key in keys))


def _with_interval(estimate: str, lower: str, upper: str) -> str:
    return estimate if MISSING in (estimate, lower, upper) else f"{estimate} ({lower} to {upper})"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(names: Iterable[str], last: str = "and") -> str:
    names = list(names)
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def some_of(names: Iterable[str], last: str = "and") -> str:
    """A list that stays short enough for a sentence. Names with commas in them are quoted."""
    names = [f"“{name}”" if {",", ";"} & set(name) else name for name in names]
    if len(names) > MAX_NAMES:
        names[MAX_NAMES - 1 :] = [counted(len(names) - MAX_NAMES + 1, "other")]
    return listed(names, last)


def duration(days: int) -> str:
    years = round(days / 365.25)
    is_years = years > 0 and abs(days - years * 365.25) <= 1 + years / 4
    return counted(years, "year") if is_years else counted(days, "day")


def shortened(name: str, width: int = 40) -> str:
    """The end is kept, since it often holds a time window or a second drug."""
    tail = width // 3
    return name if len(name) <= width else f"{name[: width - tail - 1]}…{name[-tail:]}"
