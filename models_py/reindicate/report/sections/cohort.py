"""Who was studied, and how good the data were."""

from markupsafe import Markup

from reindicate.report import blocks, formats
from reindicate.report.blocks import Column, Section, figure, folded, part, side_by_side, table
from reindicate.report.figures import cohort
from reindicate.report.formats import label, sentence_case
from reindicate.report.screen import Screen

_CHARACTERISTICS = {
    "years_in_database": ("Time in the database", "Years"),
    "years_around_diagnosis": ("Time before and after the diagnosis", "Years"),
    "years_to_outcome": ("People who have had the outcome", "Years since the diagnosis"),
    "age_at_diagnosis": ("Age at the diagnosis", "Age"),
}
_UNCOUNTED = ("not_read", "not_needed", "empty_years")
# What was read comes before what was lost from it, and what is left comes last.
_MEASURE_ORDER = {"read": -1, "kept": 1}


def population(screen: Screen) -> Section:
    return Section("attrition", "Who was studied", [_attrition(screen), _characteristics(screen)])


def _attrition(screen: Screen) -> Markup:
    steps = screen.published.rows("attrition", "unit", "step")
    steps.sort(key=lambda step: (step["unit"] != "people", step["unit"] in ("drugs", "classes")))
    columns = [
        Column("Counting", lambda row: label(row["unit"])),
        Column("Rule", "rule"),
        Column("Left out", "n_lost", formats.count),
        Column("Remaining", "n_remaining", formats.count),
    ]
    diagrams = (
        figure(sentence_case(unit), cohort.attrition([s for s in steps if s["unit"] == unit]), note)
        for unit, note in [("people", screen.held_out_in_words), ("drugs", "")]
    )
    return part(
        "Attrition",
        side_by_side(*diagrams),
        folded("Every rule, with index dates", table(columns, steps)),
        explanation="What each rule left out. Each trial then applies its own rules to its arms, "
        "as the protocol says.",
    )


def _characteristics(screen: Screen) -> Markup:
    bins = screen.published.grouped("cohort_characteristics", ("panel",), "series", "bin_lower")
    figures = (
        figure(title, cohort.histogram(bins.get((panel,), []), unit, panel == "years_to_outcome"))
        for panel, (title, unit) in _CHARACTERISTICS.items()
    )
    return part(
        "The disease cohort",
        side_by_side(*figures),
        explanation="Bins whose count is withheld are left out, also of the running totals.",
    )


def _rows(measure: formats.Row) -> str:
    return formats.MISSING if measure["measure"] in _UNCOUNTED else formats.count(measure["n_rows"])


def _people(match: formats.Row) -> str:
    is_setting = "." in match["role"]
    return (
        formats.MISSING
        if is_setting and match["n_people"] is None
        else formats.count(match["n_people"])
    )


def data_quality(screen: Screen) -> Section:
    measures = screen.published.rows("data_quality", "source_table", "measure", "detail")
    columns = [
        Column("Table", "source_table"),
        Column("Measure", lambda row: sentence_case(label(row["measure"]))),
        Column("Detail", "detail", style="name"),
        Column(
            "Severity",
            lambda row: blocks.element("i" if row["severity"] == "info" else "b", row["severity"]),
        ),
        Column("Rows", _rows, order="n_rows", style="number"),
    ]
    measures.sort(
        key=lambda row: (
            row["severity"] == "info",
            row["source_table"],
            _MEASURE_ORDER.get(row["measure"], 0),
        )
    )
    n_warnings = sum(row["severity"] != "info" for row in measures)
    code_sets = screen.published.rows("code_set_matches", "role", "name")
    match_columns = [
        Column("Name", "name", style="name"),
        Column("Role", lambda row: label(row["role"])),
        Column("People", _people, order="n_people", style="number"),
        Column("Problem", "problem", style="prose"),
    ]
    summary = f"What became of the source's rows, with {formats.counted(n_warnings, 'warning')}."
    return Section(
        "quality",
        "Data quality",
        [
            blocks.note(summary if measures else ""),
            table(columns, measures),
            part(
                "Code sets",
                table(match_columns, [row for row in code_sets if row["problem"]]),
                folded("How many people each matches", table(match_columns, code_sets)),
            ),
        ],
    )
