"""What the TARGET statement asks of a manuscript beside its results."""

import re
from collections import Counter

from reindicate.report import formats, target_trial
from reindicate.report.definitions import definition
from reindicate.report.flow_diagram import ENDINGS, flow_svg
from reindicate.report.formats import Row
from reindicate.report.manuscript import as_csv, characteristic, identity, setting
from reindicate.report.rendering import render
from reindicate.report.screen import Screen, Trial
from reindicate.warehouse.stored import TRIAL_KEY

MAX_NAME_PART = 40


def supplement_files(screen: Screen) -> dict[str, str]:
    """Each file's content, by its path."""
    published = screen.published
    follow_up = published.grouped("follow_up_summary", TRIAL_KEY)
    exclusions = published.grouped("trial_exclusions", TRIAL_KEY)
    attrition = published.rows("attrition", "unit", "step")
    diagrams = {
        f"flow_diagrams/{name}.svg": flow_svg(
            trial,
            attrition,
            next(iter(exclusions.get(_key(trial), [])), {}),
            follow_up.get(_key(trial), []),
            ("Simulated: " if screen.is_simulated else "")
            + f"{trial.name}, {trial['outcome']}, {trial.analysis}",
            screen.held_out_in_words,
        )
        for name, trial in _by_file_name(screen.trials).items()
    }
    follow_up_rows = [
        {**identity(trial), **_follow_up(trial, row), **setting(screen)}
        for trial in screen.trials
        for row in sorted(follow_up.get(_key(trial), []), key=lambda row: row["arm"] != "users")
    ]
    return {
        "methods.html": _methods(screen),
        "follow_up.csv": as_csv(follow_up_rows, "Drug"),
        "covariate_balance.csv": _balance_csv(screen),
        "code_lists.csv": _code_lists_csv(screen),
        "data_quality.csv": as_csv(
            published.rows("data_quality", "source_table", "measure"), "measure"
        ),
        **diagrams,
    }


def _key(trial: Trial) -> tuple[str, ...]:
    return tuple(trial[column] for column in TRIAL_KEY)


def _by_file_name(trials: list[Trial]) -> dict[str, Trial]:
    """Names that would be the same get a number."""
    named, times = {}, Counter[str]()
    for trial in trials:
        parts = trial.name, trial["outcome"], trial["comparator"], trial["propensity_model"]
        name = "-".join(re.sub(r"[^a-z0-9]+", "_", part.lower())[:MAX_NAME_PART] for part in parts)
        times[name] += 1
        named[name if times[name] == 1 else f"{name}-{times[name]}"] = trial
    return named


def _methods(screen: Screen) -> str:
    return render(
        "methods.html",
        name=screen.run["study_name"],
        data_source=target_trial.data_source(screen),
        headings=target_trial.HEADINGS,
        components=target_trial.components(screen),
        assumptions=target_trial.assumptions(screen),
    )


def _follow_up(trial: Trial, row: Row) -> Row:
    arm = row["arm"]
    return {
        "Arm": arm,
        "Index dates": trial[f"n_{arm}"],
        "Person-years": trial[f"person_years_{arm}"],
        "Median days": row["median_days"],
        "Lower quartile": row["lower_quartile_days"],
        "Upper quartile": row["upper_quartile_days"],
        "Had the outcome": trial[f"events_{arm}"],
        **{title: row[column] for column, title in ENDINGS.items()},
    }


def _balance_csv(screen: Screen) -> str:
    balance = screen.published.grouped("full_covariate_balance", TRIAL_KEY, "domain", "covariate")
    rows = [
        {**identity(trial), "Kind": row["domain"], **characteristic(row), **setting(screen)}
        for trial in screen.trials
        for row in balance.get(_key(trial), [])
    ]
    return as_csv(rows, "Characteristic")


def _code_lists_csv(screen: Screen) -> str:
    """Each definition in words, then every code that the run resolved it to."""
    study = screen.study
    definitions = {
        "disease": [study["disease"]] if study["disease"] else [],
        "outcome": study["outcomes"],
        "requirement": study["eligibility"].get("require", []),
        "exclusion": study["eligibility"]["exclude_conditions"],
        "covariate": study["covariates"],
        "excluded_covariate": study["analysis"].get("exclude_covariates", []),
        "negative_control": study["negative_controls"],
    }
    words = {
        (role, code_set["name"]): definition(code_set)
        for role, code_sets in definitions.items()
        for code_set in code_sets
    }
    codes = screen.published.grouped("code_sets", ("role", "name"), "system", "first_code")
    rows = [
        {
            "Role": formats.label(role),
            "Name": name,
            "Definition": words.get((role, name)),
            "System": code.get("system"),
            "First code": code.get("first_code"),
            "Last code": code.get("last_code"),
            "With descendants": code.get("includes_descendants"),
            "Excluded": code.get("is_excluded"),
        }
        for role, name in dict.fromkeys([*words, *codes])
        for code in codes.get((role, name), [{}])
    ]
    return as_csv(rows, "Name")
