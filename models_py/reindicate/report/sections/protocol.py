"""The study's settings as the protocol of the trial that it emulates."""

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import Section, element
from reindicate.report.formats import Row, label, listed
from reindicate.report.screen import Screen

MAX_CODES = 30

_ESTIMANDS = {
    "att": "the effect in people who started the drug (ATT)",
    "ate": "the effect in users and comparators together (ATE)",
    "overlap": "the effect in people who could as well have had either treatment",
}
_LEVELS = {
    "ingredient": "ingredient",
    "class": "ATC level 4 class",
    "group": "group of drugs",
    "combination": "common two-drug combination",
}


def protocol(screen: Screen) -> Section:
    study = screen.study
    rows = [
        ("Eligibility", "People with the disease, free of the outcome", _eligibility(screen)),
        ("Treatments", "Start the drug, or a comparator", _treatments(screen)),
        ("Assignment", "At random", _assignment(screen)),
        ("Outcomes", "Assessed alike in both arms", _outcomes(study)),
        ("Follow-up", "From randomisation", _follow_up(screen)),
        ("Contrast", "Intention to treat", _contrast(screen)),
        ("Analysis", "Compare risks between the arms", _analysis(screen)),
    ]
    head = element("tr", *(element("th", t) for t in ("Component", "Target trial", "Emulation")))
    body = (
        element("tr", element("th", name), element("td", target), element("td", " ".join(text)))
        for name, target, text in rows
    )
    table = element("table", element("thead", head), element("tbody", *body), style="protocol")
    return Section("protocol", "The protocol", [table, _controls(study)])


def _code_set(code_set: Row) -> str:
    parts = []
    for key, system in [("icd9", "ICD-9"), ("icd10", "ICD-10"), ("concepts", "concepts")]:
        if codes := code_set[key]:
            more = f" and {len(codes) - MAX_CODES:,} more" if len(codes) > MAX_CODES else ""
            parts.append(f"{system} {', '.join(map(str, codes[:MAX_CODES]))}{more}")
    if code_set["file"]:
        parts.append("codes from a file, listed in the table code_sets")
    return f"{code_set['name']} ({'; '.join(parts)})" if parts else code_set["name"]


def _eligibility(screen: Screen) -> list[str]:
    disease, rules, design = (screen.study[key] for key in ("disease", "eligibility", "design"))
    when = "after" if screen.rules["starts_after_diagnosis_day"] else "on or after"
    since = ""
    if disease and _code_set(disease) != disease["name"]:
        since = f", {when} their first diagnosis of {_code_set(disease)}"
    sentences = [
        f"People at their first ever fill of a drug (the index date){since}, with "
        f"{design['baseline_days']:,} days of enrolment before it."
    ]
    limits = {
        "min_age": "Aged {} or over.",
        "max_age": "Aged {} or under.",
        "index_from": "Index dates from {}.",
        "index_to": "Index dates up to {}.",
    }
    sentences += [text.format(rules[key]) for key, text in limits.items() if rules[key] is not None]
    if rules["exclude_conditions"]:
        conditions = listed(map(_code_set, rules["exclude_conditions"]), "or")
        sentences.append(f"No {conditions} on or before the index date.")
    if rules["exclude_drugs"]:
        sentences.append(f"No fill of {listed(rules['exclude_drugs'], 'or')} on or before it.")
    if screen.rules["requires_persistence"]:
        sentences.append(
            f"Only people who go on refilling for {design['persistence_days']} days or more, with "
            f"gaps under {design['gap_days']} days."
        )
    sentences.append(
        "People who already had an outcome are left out of its trials."
        if screen.rules["excludes_prior_outcome"]
        else "People who already had the outcome are kept."
    )
    return sentences


def _treatments(screen: Screen) -> list[str]:
    candidates, comparator = screen.study["candidates"], screen.study["comparator"]
    strategies = {
        "pooled": "any other common drug",
        "same_class": f"another drug of its ATC level {comparator['atc_level']} class",
        "named": listed(comparator["drugs"], "or"),
    }
    primary, *others = (strategies[name] for name in comparator["strategies"])
    among = f", among {listed(candidates['only'])}," if candidates["only"] else ""
    sentences = [
        f"One trial for each {listed(_LEVELS[level] for level in candidates['levels'])}{among} "
        f"with {candidates['min_users']:,} or more new users, against people starting {primary}."
    ]
    if others:
        sentences.append(f"Secondary comparators: {'; '.join(others)}.")
    if comparator["exclude"]:
        sentences.append(f"Never a comparator: {listed(comparator['exclude'])}.")
    if screen.has_redraws:
        sentences.append("Comparators are drawn three to a user.")
    sentences.append(
        "Comparators never take the drug, then or later."
        if screen.rules["bars_future_users"]
        else "Comparators have no fill of the drug up to their index date."
    )
    return sentences


def _assignment(screen: Screen) -> list[str]:
    primary, *others = map(label, screen.study["analysis"]["propensity"])
    sentences = [
        f"Not random. The arms are weighted by a propensity score ({primary} model) fitted to "
        "what was recorded up to the index date. Unrecorded differences remain."
    ]
    if others:
        sentences.append(f"Secondary models: {listed(others)}.")
    if covariates := screen.study["covariates"]:
        sentences.append(f"Always adjusted for: {listed(map(_code_set, covariates))}.")
    return sentences


def _outcomes(study: Row) -> list[str]:
    sentences = []
    for outcome in study["outcomes"]:
        rules = [formats.sentence_case(_code_set(outcome))]
        if outcome["setting"] == "inpatient":
            rules.append("in hospital")
        if outcome["min_claims"] > 1:
            rules.append(f"claimed on {outcome['min_claims']} days and dated at the last of them")
        if outcome["min_days_apart"] > 1:
            rules.append(f"at least {outcome['min_days_apart']:,} days after the first")
        if outcome["max_days_apart"]:
            rules.append(f"within {outcome['max_days_apart']:,} days of the first")
        if outcome["inpatient_suffices"]:
            rules.append("or claimed once in hospital")
        if outcome["lag_days"]:
            rules.append(f"leaving out cases in the first {outcome['lag_days']:,} days")
        sentences.append(f"{', '.join(rules)}.")
    return sentences


def _follow_up(screen: Screen) -> list[str]:
    days = f"{screen.study['design']['follow_up_days']:,} days"
    if not screen.rules["censors_at_disenrolment"]:
        return [f"{days} from the index date. Loss of enrolment is ignored."]
    deaths = {
        "death_competes": "Death is a competing event.",
        "death_does_not_compete": "The data record no deaths, so death does not compete: "
        "people who die are censored as if they had left, and risks are overstated where many do.",
    }
    measures = {row["measure"] for row in screen.published.rows("data_quality", "measure")}
    return [
        f"From the index date to the outcome, death, the end of enrolment or {days}.",
        *(sentence for measure, sentence in deaths.items() if measure in measures),
    ]


def _contrast(screen: Screen) -> list[str]:
    estimand = screen.trials[0]["estimand"] if screen.trials else None
    estimand = _ESTIMANDS[estimand or screen.study["analysis"]["estimand"]]
    if screen.rules["requires_persistence"]:
        return [f"Persistent use, estimated as {estimand}."]
    return [f"Starting the drug, whether or not it is kept up, estimated as {estimand}."]


def _analysis(screen: Screen) -> list[str]:
    design = screen.study["design"]
    rate = f"Benjamini-Hochberg holds the false discovery rate at {screen.fdr * 100:g}%"
    if screen.has_redraws:
        return [
            f"The weighted difference in the share with the outcome, averaged over "
            f"{design['redraws']} redraws of the comparators, whose spread gives the interval. "
            f"The adjusted p-value must be below {screen.fdr:g}."
        ]
    return [
        "A doubly robust risk difference, with variances clustered by person.",
        f"{rate}, for benefits and harms apart. Each candidate is challenged against its own "
        f"class, and with outcomes in the first {design['challenge_lag_days']} days left out.",
    ]


def _controls(study: Row) -> Markup:
    controls = [element("li", _code_set(control)) for control in study["negative_controls"]]
    if not controls:
        return blocks.note("The study names no negative controls, so no estimate is calibrated.")
    return blocks.folded(
        formats.counted(len(controls), "negative control"), element("ul", *controls)
    )
