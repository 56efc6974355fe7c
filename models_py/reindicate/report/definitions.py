"""A study's event definitions in words. Runs of earlier releases lack the newer keys."""

from reindicate.report.formats import Row, listed

MAX_CODES = 30
_SYSTEMS = {
    "icd9": "ICD-9",
    "icd10": "ICD-10",
    "concepts": "concepts",
    "procedures": "procedures",
    "drugs": "fills of",
}


def defined(code_set: Row) -> str:
    """Its name, and in brackets what makes an event."""
    words = definition(code_set)
    return f"{code_set['name']} ({words})" if words else code_set["name"]


def definition(code_set: Row) -> str:
    ways = [
        *filter(None, [_records(code_set)]),
        *(", ".join([_records(each), *_rules(each)]) for each in code_set.get("any_of", [])),
    ]
    shared = _rules(code_set)
    if len(ways) > 1 and shared:
        return f"{'; or '.join(ways)}; all {', '.join(shared)}"
    return ", ".join(filter(None, ["; or ".join(ways), *shared]))


def window(rule: Row) -> str:
    if not rule.get("window"):
        return "on or before the index date"
    first, last = (-day for day in rule["window"])
    end = "the index date" if last == 0 else f"{last:,} day{'s' * (last != 1)} before it"
    return f"from {first:,} days before the index date to {end}"


def _records(criterion: Row) -> str:
    parts = [
        f"{system} {_codes(criterion[key])}"
        for key, system in _SYSTEMS.items()
        if criterion.get(key)
    ]
    if criterion["file"]:
        parts.append("codes from a file, listed in the table code_sets")
    if test := criterion.get("measurement"):
        parts.append(_measurement(test))
    if criterion.get("atlas"):
        parts.append("entry into an ATLAS cohort")
    if criterion.get("cohort"):
        parts.append("entry into a cohort that was built beforehand")
    if criterion.get("death"):
        parts.append("death from any cause")
    return " or ".join(parts)


def _codes(codes: list[str | int]) -> str:
    more = f" and {len(codes) - MAX_CODES:,} more" if len(codes) > MAX_CODES else ""
    return ", ".join(map(str, codes[:MAX_CODES])) + more


def _measurement(test: Row) -> str:
    systems = {"loinc": "LOINC", "concepts": "concepts"}
    names = listed(
        (f"{name} {_codes(test[key])}" for key, name in systems.items() if test[key]), "or"
    )
    limits = listed(
        f"{side} {test[side]:g}" for side in ("above", "below") if test[side] is not None
    )
    return " ".join(filter(None, [f"a result of {names}", limits, limits and test["unit"]]))


def _rules(criterion: Row) -> list[str]:
    n_claims, most_days = criterion.get("min_claims", 1), criterion.get("max_days_apart")
    fewest_days = criterion.get("min_days_apart", 1)
    rules = {
        "in hospital": criterion.get("setting") == "inpatient",
        "as the primary diagnosis": criterion.get("position") == "primary",
        f"recorded on {n_claims} days and dated at the last of them": n_claims > 1,
        f"at least {fewest_days:,} days after the first": fewest_days > 1,
        f"within {most_days or 0:,} days of the first": most_days,
        "or claimed once in hospital": criterion.get("inpatient_suffices"),
    }
    return [words for words, applies in rules.items() if applies]
