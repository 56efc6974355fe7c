"""What the report says, against what results.duckdb holds."""

import re

import plotly.graph_objects as go
import pytest

from reindicate.warehouse.results.reading import result_tables
from tests.report.reading import figures, panels, parse, query, table_rows, text

PRIMARY = "from effect_estimates where is_primary"


@pytest.fixture(scope="module")
def report(published):
    return parse(published)


def numbers(cell):
    return [float(n) for n in re.findall(r"-?[\d.]+", cell.replace("\N{MINUS SIGN}", "-"))]


def emptied(condition):
    """Delete every row of the tables for which `condition(name, column types)` holds."""

    def delete(connection):
        for name, table in result_tables(connection).items():
            if condition(name, table.types):
                connection.execute(f"delete from {name}")

    return delete


def test_it_opens_with_the_candidates(published, report):
    candidates = query(published, f"{PRIMARY} and direction = 'benefit'")
    assert candidates
    assert [section.get("id") for section in report.iter("section")][:3] == [
        "answer", "evidence", "trials"
    ]  # fmt: skip
    cards = [text(card) for card in report.xpath("//article/h4/a")]
    assert sorted(cards) == sorted(row["drug_name"] for row in candidates)
    assert "Simulated data" in text(report, "//main")
    assert "not clinical advice" in text(report, "//header")
    assert "looks into the future" not in text(report)


def test_a_card_shows_its_doubt_and_the_answer_names_every_higher_risk(published, edited):
    sound = f"{PRIMARY} and level = 'ingredient' and status = 'ok' and outcome = 'heart failure'"
    firm, doubted, lethal = (row["drug_name"] for row in query(published, f"{sound} limit 3"))

    def judge(drug, outcome, verdict, direction, reason):
        return (
            f"update effect_estimates set verdict = '{verdict}', direction = '{direction}', "
            f"verdict_reason = '{reason}' "
            f"where is_primary and drug_name = '{drug}' and outcome = '{outcome}'"
        )

    report = parse(
        edited(
            "update effect_estimates set direction = null, verdict = 'no_clear_effect'",
            f"update effect_estimates set mortality = if(drug_name = '{lethal}', 'higher', null)",
            judge(firm, "heart failure", "candidate", "benefit", "Fewer."),
            judge(firm, "stroke", "doubtful", "harm", "More."),
            judge(doubted, "heart failure", "doubtful", "benefit", "Fewer. Set `acute: true`."),
        )
    )
    candidate, doubtful = report.xpath("//article")
    assert text(candidate, "p[@class='caution']") == "But its users had a higher risk of stroke."
    assert text(doubtful, ".//code") == "acute: true"
    assert text(report, "//*[@id='answer']").count("Fewer.") == 1
    assert f"Treat {doubted} with doubt" in text(report, "//*[@class='headline']")
    assert [text(line) for line in report.xpath("//*[@class='harms']//li")] == [
        f"Of stroke: {firm} (doubtful)",
        f"Of death: {lethal}",
    ]


def test_the_baseline_table_tells_years_apart_and_no_table_has_an_empty_column(report):
    opened = panels(report)
    years = {
        float(row["Users"])
        for anchor, panel in opened.items()
        if anchor.startswith("trial/")
        for row in table_rows(panel, ".//div[h3='Baseline characteristics']")
        if row["Characteristic"] == "Calendar year, mean"
    }
    assert len(years) > 2 and 2012 < min(years) < max(years) < 2020
    for table in report.xpath("//*[@class='table']"):
        rows = table_rows(table, ".")
        assert all({row[title] for row in rows} != {"\N{EN DASH}"} for title in rows[0])


def test_a_ratio_axis_shows_no_effect_and_another_tick(report):
    axes = [
        axis
        for panel in panels(report).values()
        for _, figure in figures(panel)
        for axis in figure["layout"].values()
        if isinstance(axis, dict) and axis.get("type") == "log"
    ]
    assert axes
    for axis in axes:
        low, high = (10**end for end in axis["range"])
        shown = [tick for tick in axis["tickvals"] if low < tick < high]
        assert 1 in shown and len(shown) > 1


def test_the_table_has_every_trial_with_its_published_numbers(published, report):
    shown = {
        (row["Drug"], row["Outcome"], row["Model"].lower()): row
        for row in table_rows(report, "//*[@id='trials']")
    }
    estimates = query(published, "from effect_estimates")
    assert len(shown) == len(estimates)
    for estimate in estimates:
        name = f"{estimate['drug_name']} {estimate['level']}".removesuffix(" ingredient")
        row = shown[name, estimate["outcome"], estimate["propensity_model"]]
        prefix = "adjusted_" if estimate["status"] == "ok" else ""
        values = [estimate[prefix + key] for key in ("risk_difference", "ci_lower", "ci_upper")]
        expected = [100 * value for value in values if value is not None]
        difference = numbers(row["Risk difference per 100 (screen-wide interval)"])
        assert difference == pytest.approx(expected, abs=0.051)
        if prefix and values[0] is not None:
            assert (values[1] * values[2] > 0) == (estimate["direction"] is not None)
        assert row["Users"] == f"{estimate['n_users']:,}"


def test_the_forest_plot_draws_exactly_the_sound_estimates(edited):
    folder = edited(
        "update effect_estimates set status = 'unbalanced', verdict = 'unreliable' "
        "where drug_id = (select min(drug_id) from effect_estimates)"
    )
    forest = figures(parse(folder))[0][1]
    names = forest["layout"]["yaxis"]["ticktext"]
    drawn = {
        names[y]: pytest.approx((x, x - below, x + above), abs=1e-3)
        for trace in forest["data"][:-1]
        for x, y, below, above in zip(
            trace["x"], trace["y"], trace["error_x"]["arrayminus"], trace["error_x"]["array"],
            strict=True,
        )
    }  # fmt: skip
    assert drawn == {
        row["drug_name"]: (
            100 * row["adjusted_risk_difference"],
            100 * row["adjusted_ci_lower"],
            100 * row["adjusted_ci_upper"],
        )
        for row in query(folder, f"{PRIMARY} and status = 'ok' and outcome = 'heart failure'")
    }


def test_a_drug_opens_to_all_its_evidence(report):
    anchor = report.xpath("//article/h4/a[not(../small)]/@href")[0][1:]
    panel = panels(report)[anchor]
    assert {title for title, _ in figures(panel)} == {
        "Risk curves", "Sensitivity analyses", "Subgroups", "Covariate balance",
        "Propensity overlap", "ROC curves", "Negative controls", "Attention by code",
        "Attention by time before the start", "Effect over time",
    }  # fmt: skip
    assert "Who were the comparators?" in text(panel)
    assert "Users had fewer outcomes" in text(panel)


def test_each_drug_has_one_place_that_every_section_leads_to(published, report):
    opened = panels(report)
    for row in query(published, f"{PRIMARY} and direction = 'benefit' and level = 'ingredient'"):
        page = opened[f"drug/{row['drug_name']}"]
        titles = [text(title) for title in page.iter("h3")]
        assert titles[1:] == ["Trials", "Literature", "Analogues", "Off-label use"]
        [standing] = query(published, f"from candidate_evidence where drug_id = '{row['drug_id']}'")
        assert len(table_rows(page, ".//div[h3='Trials']")) == 4
        assert standing["reason"] in text(page)
        assert table_rows(page, ".//div[h3='Literature']")[0]["Title"]
    for section in ("answer", "evidence", "known", "offlabel"):
        assert report.xpath(f"//*[@id='{section}']//a[starts-with(@href, '#drug/')]")
    pairs = [page for anchor, page in opened.items() if anchor.startswith("pair/")]
    assert any(page.xpath(".//a[starts-with(@href, '#drug/')]") for page in pairs)
    assert not report.xpath("//main//@title")


def test_the_balance_figure_reaches_the_largest_difference(edited):
    report = parse(edited("update trial_diagnostics set max_abs_smd = 7"))
    balance = dict(figures(panels(report)[report.xpath("//article/h4/a/@href")[0][1:]]))[
        "Covariate balance"
    ]
    assert max(balance["data"][1]["x"]) == 7


def test_every_link_leads_somewhere(report):
    opened = panels(report)
    targets = {*opened, *report.xpath("//section/@id")}
    links = [href for part in [report, *opened.values()] for href in part.xpath(".//a/@href")]
    assert {link[1:] for link in links if link.startswith("#")} == targets


def test_plotly_accepts_every_kind_of_figure(report):
    parts = [report, *panels(report).values()]
    by_title = dict(figure for part in parts for figure in figures(part))
    assert {"Forest plot", "Volcano plot", "People", "Shared topics"} <= by_title.keys()
    for specification in by_title.values():
        go.Figure(specification)


def test_other_kinds_of_run_have_their_sections(published, report):
    ranked = query(
        published,
        "from literature_rankings where is_study_disease and level = 'ingredient' "
        "order by disease_name, rank",
    )
    assert table_rows(report, "//*[@id='literature']")[0]["Drug"] == ranked[0]["drug_name"]
    assert "side effect" in text(report, "//*[@id='literature']")
    [use] = query(published, "from offlabel_uses where rank = 1")
    first = table_rows(report, "//*[@id='offlabel']")[0]
    assert (first["Drug"], first["Used for"]) == (use["drug_name"], use["indication_name"])
    evidence = query(published, "from candidate_evidence order by position")
    rows = table_rows(report, "//*[@id='evidence']")
    assert all(a["Drug"].startswith(b["drug_name"]) for a, b in zip(rows, evidence, strict=True))
    assert "Precision@K" in text(report, "//*[@id='known']")
    assert "Classes beside their members" in text(report, "//*[@id='classes']")


def test_a_pmid_links_to_pubmed_and_nothing_else_does(edited):
    folder = edited("update literature_citations set pmid = if(position = 1, '123', '../x')")
    addresses = {href for pair in panels(parse(folder)).values() for href in pair.xpath(".//@href")}
    assert {a for a in addresses if not a.startswith(("#", "drug_map.html#"))} == {
        "https://pubmed.ncbi.nlm.nih.gov/123/"
    }


@pytest.mark.parametrize(
    ("changes", "headline"),
    [
        (
            ["update effect_estimates set verdict = 'no_clear_effect', direction = null"],
            "No candidate was",
        ),
        (
            ["update effect_estimates set direction = null, status = 'no_overlap'"],
            "No trial passed its diagnostics",
        ),
        (
            [
                emptied(lambda name, types: "drug_id" in types),
                "update attrition set n_remaining = 0 where unit = 'drugs' and rule like '%users%'",
            ],
            "No trial could be run. No drug is left at the rule “At least 100 users",
        ),
    ],
)
def test_a_screen_without_candidates_says_why(edited, changes, headline):
    report = parse(edited(*changes))
    assert text(report, "//*[@class='headline']").startswith(headline)
    assert not report.xpath("//article")
    assert "People" in dict(figures(report))


@pytest.mark.parametrize("tenths", [3, 10])
def test_any_number_of_a_screen_may_be_withheld(edited, tenths):
    never = {"day", "step", "position", "bin_lower", "bin_upper", "false_positive_rate"}
    never |= {"first_day", "last_day"}

    def withhold(connection):
        for name, table in result_tables(connection).items():
            if "propensity_model" in table.types or name in ("attrition", "data_quality"):
                for column, kind in table.types.items():
                    if kind in ("DOUBLE", "BIGINT") and column not in never:
                        connection.execute(
                            f"update {name} set {column} = null "
                            f"where hash(rowid, '{column}') % 10 < {tenths}"
                        )

    report = parse(edited(withhold))
    everything = " ".join(text(part) for part in [report, *panels(report).values()])
    assert "withheld" in text(report, "//*[@id='trials']")
    assert not re.search(r"\b(None|nan|null)\b", everything)
    for outcome in ("heart failure", "stroke"):
        assert report.xpath(f"//*[@id='answer']//h3[.='Risk of {outcome} over 2 years']")


def test_the_papers_protocol_is_marked_and_its_redraws_are_drawn(edited):
    report = parse(
        edited(
            """
            update runs set caveat = 'It looks into the future.', cohort_rules = json_merge_patch(
                cohort_rules, '{"censors_at_disenrolment": false}'
            )
            """,
            "update effect_estimates set verdict = 'doubtful' where is_candidate",
            """
            insert into redraw_estimates by name
            select run_id, level, drug_id, drug_name, outcome, comparator, propensity_model,
                redraw, redraw / 100 as risk_difference
            from effect_estimates, range(3) as redraws (redraw)
            """,
        )
    )
    assert "looks into the future" in text(report, "//main/p")
    assert set(report.xpath("//*[@class='findings']/h3/text()")) == {"Doubtful "}
    boxes = dict(figures(report.get_element_by_id("paper")))["Heart failure"]["data"]
    assert (boxes[0]["type"], boxes[0]["x"]) == ("box", [0, 1, 2])
    assert "Loss of enrolment is ignored" in text(report, "//*[@id='protocol']")


def test_a_text_run_needs_no_screen_and_real_data_get_no_banner(edited):
    report = parse(
        edited(
            "delete from runs where kind <> 'offlabel'; update runs set is_simulated = false",
            emptied(lambda name, types: "run_id" not in types),
        )
    )
    assert report.xpath("//section/@id") == ["offlabel"]
    assert "Simulated" not in text(report)
