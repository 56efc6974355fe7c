"""The run's data, protocol and assumptions in words, for the report and for a manuscript.

They come from the settings and results that the run stored, never from today's study.yml.
"""

import json

from reindicate.report import formats
from reindicate.report.definitions import defined, definition, window
from reindicate.report.formats import Row, label, listed
from reindicate.report.screen import Screen

HEADINGS = ("Component", "Target trial", "Emulation")
_FORMATS = {
    "marketscan": "claims in MarketScan's layout",
    "omop": "records in the OMOP common data model",
    "tuva": "claims in the Tuva data model",
    "synpuf": "claims in the layout of CMS's DE-SynPUF",
}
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


def data_source(screen: Screen) -> str:
    run, source = screen.run, screen.study["source"]
    kind = _FORMATS.get(source["format"], "records in a layout of the study's own")
    sentences = [
        f"The database {run['database']} holds {'SIMULATED ' if screen.is_simulated else ''}{kind}."
    ]
    if months := json.loads(run["inputs"]).get("observed"):
        sentences.append(f"People were observed from {months['from']} to {months['to']}.")
    sentences.append(f"Gaps in enrolment of up to {source['max_gap_days']:,} days were bridged.")
    if holdout := screen.study["design"].get("holdout"):
        sentences.append(f"{holdout:.0%} of people were held out, to confirm findings in.")
    version = json.loads(run["versions"]).get("reindicate", "")
    sentences.append(f"The analysis ran on {run['finished_on']}, with reindicate {version}.")
    if run["min_cell_count"] > 1:
        sentences.append(f"Counts under {run['min_cell_count']} are withheld.")
        if (run["round_to"] or 1) > 1:
            sentences.append(f"Others are rounded to multiples of {run['round_to']}.")
    return " ".join(sentences)


def components(screen: Screen) -> list[tuple[str, str, str]]:
    """The rows of the protocol table, under `HEADINGS`."""
    disease, horizon = screen.study["disease"], screen.follow_up
    who = f"People with {disease['name']}" if disease and definition(disease) else "People"
    is_continued = _is_on_treatment(screen) or screen.rules["requires_persistence"]
    rows = [
        ("Eligibility", f"{who} who meet the same rules and start a drug", _eligibility(screen)),
        (
            "Treatments",
            f"Start the drug or a comparator{', and stay on it' if is_continued else ''}",
            _treatments(screen),
        ),
        ("Assignment", "At random, and not blinded", _assignment(screen)),
        ("Outcomes", "Assessed alike in both arms", _outcomes(screen)),
        ("Follow-up", f"From randomisation, for {horizon}", _follow_up(screen)),
        ("Contrast", "Per protocol" if is_continued else "Intention to treat", _contrast(screen)),
        ("Analysis", f"Compare the arms' risks at {horizon}", _analysis(screen)),
    ]
    return [(name, target, " ".join(sentences)) for name, target, sentences in rows]


def assumptions(screen: Screen) -> list[str]:
    censoring = (
        "Given their predicted risk and predicted loss, people who leave the data are like those "
        "who stay."
        if screen.rules["censors_at_disenrolment"]
        else "People who leave the data have no outcome afterwards."
    )
    stated = {
        "Everything that drives both the choice of drug and the outcome is recorded by the index "
        "date. These records say little of smoking, weight and frailty.": True,
        "Each kind of user has comparators like them.": True,
        "A fill means that the drug was taken, and its doses and forms act alike.": True,
        "The codes find the outcome equally well in both arms.": True,
        censoring: True,
        "Given what is recorded before and during follow-up, people who stop or switch are like "
        "those who go on.": _is_on_treatment(screen),
        "What happens after the index date, which here decides who is in a trial, is unrelated "
        "to the outcome.": screen.run["looks_ahead"],
        "No drug affects the negative controls, and they share the outcome's biases.": any(
            trial["is_calibrated"] for trial in screen.trials
        ),
        "Most drugs do nothing to the outcome.": any(
            trial["comparator"] == "pooled" or trial["calibration"] == "screen"
            for trial in screen.trials
        ),
    }
    return [assumption for assumption, applies in stated.items() if applies]


def _is_on_treatment(screen: Screen) -> bool:
    return screen.study["design"].get("follow_up") == "on_treatment"


def _eligibility(screen: Screen) -> list[str]:
    disease, rules, design = (screen.study[key] for key in ("disease", "eligibility", "design"))
    when = "after" if screen.rules["starts_after_diagnosis_day"] else "on or after"
    since = ""
    if disease and definition(disease):
        since = f", {when} the day on which they first had {defined(disease)}"
    washout = design.get("washout_days") or 0
    start = (
        f"first fill of a drug after {washout:,} days without it"
        if washout
        else "first ever fill of a drug"
    )
    sentences = [
        f"People at their {start} (the index date){since}, with "
        f"{max(design['baseline_days'], washout):,} days of enrolment before it."
    ]
    limits = {
        "min_age": "Aged {} or over.",
        "max_age": "Aged {} or under.",
        "sex": "Only {} people.",
        "index_from": "Index dates from {}.",
        "index_to": "Index dates up to {}.",
    }
    sentences += [
        text.format(rules[key]) for key, text in limits.items() if rules.get(key) is not None
    ]
    sentences += [f"With {defined(rule)} {window(rule)}." for rule in rules.get("require", [])]
    sentences += [f"No {defined(rule)} {window(rule)}." for rule in rules["exclude_conditions"]]
    if rules["exclude_drugs"]:
        sentences.append(f"No fill of {listed(rules['exclude_drugs'], 'or')} up to the index date.")
    if screen.rules["requires_persistence"]:
        sentences.append(
            f"Only people who go on refilling for {design['persistence_days']} days or more, with "
            f"gaps under {design['gap_days']} days."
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
    groups = candidates.get("groups", {})
    levels = dict.fromkeys([*candidates["levels"], *(["group"] if groups else [])])
    sentences = [
        f"One trial for each {listed(_LEVELS[level] for level in levels)}{among} "
        f"with {candidates['min_users']:,} or more new users, against people starting {primary}."
    ]
    sentences += [f"{name} stands for {listed(drugs, 'or')}." for name, drugs in groups.items()]
    if others:
        sentences.append(f"Secondary comparators: {'; '.join(others)}.")
    if comparator["exclude"]:
        sentences.append(f"Never a comparator: {listed(comparator['exclude'])}.")
    if n_left_out := len({row["drug_id"] for row in screen.published.rows("comparator_audit")}):
        sentences.append(
            f"The pool leaves out {formats.counted(n_left_out, 'drug')} that evidently moved an "
            "outcome in a first analysis."
        )
    if set(comparator["strategies"]) != {"pooled"}:
        sentences.append(
            "Against a class or named drugs, both arms are new to all that are compared."
        )
    if screen.has_redraws:
        sentences.append("Comparators are drawn three to a user.")
    sentences.append(
        "Comparators never take the drug, then or later."
        if screen.rules["bars_future_users"]
        else "Comparators are new to the drug at their index date."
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
        sentences.append(f"Always adjusted for: {listed(map(defined, covariates))}.")
    if left_out := screen.study["analysis"].get("exclude_covariates"):
        sentences.append(f"Left out of the covariates: {'; '.join(map(definition, left_out))}.")
    return sentences


def _outcomes(screen: Screen) -> list[str]:
    sentences = []
    for outcome in screen.study["outcomes"]:
        excludes = screen.rules["excludes_prior_outcome"] and outcome.get("prior") != "allow"
        rules = [formats.sentence_case(defined(outcome))]
        if screen.has_all_outcomes:
            every = f"Every diagnosis group with an event in {outcome['min_events']:,} people"
            rules = [every, *filter(None, [definition(outcome)])]
        if outcome["lag_days"]:
            rules.append(f"leaving out cases in the first {outcome['lag_days']:,} days")
        if _has_more_than_death(outcome):
            rules.append(f"{'leaving out' if excludes else 'keeping'} people who had had it before")
        sentences.append(f"{', '.join(rules)}.")
    return sentences


def _has_more_than_death(outcome: Row) -> bool:
    return definition(outcome) != definition({"file": None, "death": True})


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
    sentences = [
        "From the day after the index date to the outcome, death, the end of enrolment or of the "
        f"data, or {days}."
    ]
    if _is_on_treatment(screen):
        sentences.append(
            f"It also ends {screen.study['design']['gap_days']} days after the supply of the arm's "
            "own drugs runs out, or on starting one of the other arm's."
        )
    with_death = [
        outcome["name"]
        for outcome in screen.study["outcomes"]
        if any(each.get("death") for each in (outcome, *outcome.get("any_of", [])))
    ]
    if len(with_death) < len(screen.study["outcomes"]):
        sentences += [sentence for measure, sentence in deaths.items() if measure in measures]
    if with_death:
        sentences.append(f"For {listed(with_death)}, death is an event, and does not compete.")
    return sentences


def _contrast(screen: Screen) -> list[str]:
    estimand = screen.trials[0]["estimand"] if screen.trials else None
    estimand = _ESTIMANDS[estimand or screen.study["analysis"]["estimand"]]
    if screen.rules["requires_persistence"]:
        return [f"Persistent use, estimated as {estimand}."]
    if _is_on_treatment(screen):
        return [f"Starting the drug and staying on it, estimated as {estimand}."]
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
    calibrations = {*screen.pairs["calibration"], *screen.estimates["calibration"]}
    stated = {
        "A doubly robust risk difference, with variances clustered by person. Risk and hazard "
        "ratios are given beside it.": True,
        "Weights make up for those who stop or switch.": _is_on_treatment(screen),
        "The negative controls of all drugs together predict each estimate's bias, which is taken "
        "from it.": "screen" in calibrations,
        "Where a trial is calibrated by itself, the bias in its negative controls widens its "
        "interval.": "trial" in calibrations,
        "A first pass weights each drug's trial once, for all diagnosis groups. Each possible "
        "finding is then refitted for its own outcome.": screen.has_all_outcomes,
        f"{rate}, for benefits and harms apart.": True,
        "Each benefit is estimated again against its own class, and, unless the outcome is acute, "
        f"with outcomes in the first {design['challenge_lag_days']} days left out.": True,
    }
    return [sentence for sentence, applies in stated.items() if applies]
