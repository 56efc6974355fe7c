"""The report in Chromium. The `visit` fixture fails on any console message or request."""

import csv
import re
from itertools import combinations, pairwise, product
from operator import itemgetter
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from reindicate.warehouse.results.reading import result_tables
from tests.report.reading import query

HOSTILE = """</script><img src=x onerror=alert(1)>"'{{7*7}}%{x}<a href='//x'>&amp;"""
NAMES = (
    "drug_name outcome covariate label study_name comparator_drug_name ingredient_name rule detail "
    "negative_control status_detail disease disease_name indication_name profile_name concept_name "
    "title nearest_treatment reason name series"
)
DRAW_ALL = """root => {
    root.querySelectorAll('details').forEach(details => details.open = true);
    return Promise.all([...root.querySelectorAll('.plot')].map(draw));
}"""
expect.set_options(timeout=30_000)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def test_sorting_searching_opening_a_drug_and_saving(published, visit):
    page = visit(published)
    table = page.locator("#trials")
    names = table.locator("tbody tr:visible td:first-child a")
    by_effect = query(
        published,
        "from effect_estimates where status = 'ok' and risk_difference is not null "
        "order by risk_difference",
    )
    for expected in (by_effect, by_effect[::-1]):
        table.get_by_role("button", name="Risk difference").click()
        assert names.all_inner_texts()[: len(expected)] == [row["drug_name"] for row in expected]

    drug = query(published, "from effect_estimates where level = 'ingredient' and status = 'ok'")[0]
    table.get_by_role("searchbox").fill(f"{drug['outcome']} {drug['drug_name'].upper()} lstm")
    assert {drug["drug_name"] in name for name in names.all_inner_texts()} == {True}
    expect(table.locator("output")).to_contain_text(f"{names.count()} of ")

    assert page.locator("#panel .plot").count() == 0
    table.get_by_role("link", name=drug["drug_name"], exact=True).click()
    panel = page.locator("#panel")
    expect(panel.locator("h2")).to_have_text(drug["drug_name"])
    expect(panel).to_contain_text("(logistic model)")
    expect(panel.locator(".plot .point").first).to_be_attached()

    curves = saved(page, panel.get_by_role("button", name="Save SVG").first)
    assert curves.suggested_filename == f"simulated-{drug['drug_name']}-risk-curves.svg"
    labels = " ".join(ElementTree.parse(curves.path()).getroot().itertext())
    title = f"{drug['drug_name']}: Risk curves"
    for words in (
        title,
        drug["outcome"],
        "Simulated data",
        "Comparators",
        "95% bands",
        "Days since",
    ):
        assert words in labels
    baseline = saved(page, panel.get_by_role("button", name="Save baseline table"))
    rows = list(csv.DictReader(baseline.path().read_text("utf-8-sig").splitlines()))
    assert (rows[0]["Drug"], rows[0]["Simulated"]) == (drug["drug_name"], "yes")
    assert "Age, mean" in [row["Characteristic"] for row in rows]

    characteristics = panel.locator(".part", has_text="Baseline characteristics")
    characteristics.get_by_role("button", name="Users", exact=True).click()
    cells = characteristics.locator("tbody td:nth-child(2)").all_inner_texts()
    counts = [float(cell.split()[0].replace(",", "")) for cell in cells if cell[0].isdigit()]
    assert counts == sorted(counts)

    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    page.wait_for_function("() => !location.hash")
    table.get_by_role("link", name=drug["drug_name"], exact=True).click()
    expect(panel).to_be_visible()
    page.go_back()
    expect(panel).to_be_hidden()

    point = page.locator("#answer .plot").first
    point.scroll_into_view_if_needed()
    point.locator(".point").first.click(force=True)
    expect(panel).to_be_visible()


def test_names_stay_text_everywhere(edited, visit):
    def rename(connection):
        for name, table in result_tables(connection).items():
            for column in table.types.keys() & set(NAMES.split()):
                connection.execute(f"update {name} set {column} = ? || {column}", [HOSTILE])

    page = visit(edited(rename))
    assert page.title().startswith(HOSTILE)
    page.locator("#page").evaluate(DRAW_ALL)
    for section in ("#answer article", "#literature", "#offlabel"):
        page.locator(f"{section} a[href^='#']").first.click()
        expect(page.locator("#panel h2")).to_contain_text(HOSTILE)
        expect(page.locator("dialog")).to_be_visible()
        page.locator("#panel").evaluate(DRAW_ALL)
        assert page.locator("img, .plot a").count() == 0
        page.get_by_role("button", name="Close", exact=True).click()
    forest = saved(page, page.get_by_role("button", name="Save SVG").first)
    labels = ElementTree.parse(forest.path()).getroot().itertext()
    assert any(label.startswith("</script><img src=x") for label in labels)


def test_search_keeps_to_names_takes_a_typed_minus_and_survives_back(published, visit):
    page = visit(published)
    evidence = page.locator("#evidence .table").first
    [row, *_] = query(published, "from candidate_evidence where nearest_treatment is not null")
    evidence.get_by_role("searchbox").fill(row["nearest_treatment"])
    names = evidence.locator("tbody tr:visible td:nth-child(2)").all_inner_texts()
    assert {row["nearest_treatment"] in name for name in names} == {True}

    trials = page.locator("#trials")
    effect = page.locator(".card .effect").first.inner_text().split()[0]
    trials.get_by_role("searchbox").fill(effect.replace("\N{MINUS SIGN}", "-"))
    shown = trials.locator("tbody tr:visible").all_inner_texts()
    assert {effect in text for text in shown} == {True}
    page.goto("about:blank")
    page.go_back()
    expect(trials.locator("tbody tr:visible")).to_have_count(len(shown))


def test_a_link_names_its_trial_and_closing_leaves_no_trace(published, edited, visit):
    [first, *_, last] = query(
        published,
        "from effect_estimates where is_primary and level = 'ingredient' order by drug_id",
    )
    page = visit(edited(f"delete from effect_estimates where drug_id = '{first['drug_id']}'"))
    panel, title = page.locator("#panel"), page.title()

    def follow(row):
        names = (row[key] for key in ("drug_name", "outcome", "comparator", "propensity_model"))
        anchor = "/".join(["trial", *names]).replace(" ", "+")
        page.evaluate("anchor => { location.hash = anchor }", anchor)

    follow(first)
    expect(panel).to_contain_text(f"{first['drug_name']}, {first['outcome']}")
    expect(panel.locator("h2")).to_have_text("Not in this report")
    follow(last)
    expect(panel.locator("h2")).to_have_text(last["drug_name"])
    expect(page.locator(".bar")).to_contain_text(last["drug_name"])
    assert page.title().startswith(last["drug_name"])

    page.keyboard.press("Space")
    page.wait_for_function("() => document.querySelector('dialog').scrollTop > 0")
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(5, 420)
    page.mouse.up()
    expect(panel).to_be_visible()

    page.mouse.click(5, 420)
    page.wait_for_function("() => !location.hash")
    assert page.title() == title
    page.go_back()
    assert page.url == "about:blank"


def test_no_bar_of_attention_leaves_its_row(edited, visit):
    """A stream with few, distant rows made Plotly draw thick bars."""
    folder = edited(
        "update attention set stream = if(rowid % 5 = 0, 'drugs', 'diagnoses'), "
        "label = rowid::varchar, attention_share = 0.1 / position where kind = 'code'"
    )
    page = visit(folder)
    page.locator("#trials a", has_text=re.compile(r"^[a-z]+$")).first.click()
    plot = page.locator("figure", has_text="Attention by code").locator(".plot")
    plot.evaluate("draw")
    bars = sorted(
        (bar.bounding_box() for bar in plot.locator(".point path").all()), key=itemgetter("y")
    )
    assert len(bars) > 10
    assert all(above["y"] + above["height"] <= below["y"] + 1 for above, below in pairwise(bars))


@pytest.mark.parametrize(("width", "height"), [(1366, 700), (360, 740)])
def test_the_first_screen_has_every_effect_size(edited, visit, width, height):
    folder = edited(
        "update effect_estimates set direction = null, verdict = 'no_clear_effect'",
        """
        update effect_estimates set direction = 'benefit',
            verdict = if(rowid % 3 = 0, 'doubtful', 'candidate')
        where rowid in (
            select rowid from effect_estimates
            where is_primary and status = 'ok' and level = 'ingredient' order by rowid limit 6
        )
        """,
    )
    page = visit(folder, viewport={"width": width, "height": height})
    effects = page.locator(".card.candidate .effect").all()
    assert len(effects) >= 3
    for effect in effects:
        expect(effect).to_be_in_viewport(ratio=1, timeout=1000)
    assert page.locator("html").evaluate("root => root.scrollWidth") <= width
    expect(
        page.locator(".findings", has=page.locator(".doubtful")).locator("h3").first
    ).to_contain_text("Doubtful")
    assert page.locator("#answer").text_content().count("It is a lead, not proof") == 1

    # Wherever something is out of sight sideways, the page says so.
    table = page.locator("#trials .table")
    table.scroll_into_view_if_needed()
    hint = '"Scroll sideways for the rest."' if width < 400 else "none"
    page.wait_for_function(
        "([table, hint]) => getComputedStyle(table, '::after').content === hint",
        arg=[table.element_handle(), hint],
    )
    if width > 400:
        expect(page.locator("nav a").last).to_be_in_viewport(ratio=1, timeout=1000)


def test_no_label_of_the_volcano_plot_covers_a_point_or_a_label(edited, visit):
    folder = edited(
        "update effect_estimates set direction = 'benefit', verdict = 'candidate', "
        "is_calibrated = false, p_value = 1e-6 * (1 + rowid % 2), "
        "adjusted_risk_difference = -0.05 - hash(drug_id) % 100 / 5000 where status = 'ok'"
    )
    plot = visit(folder).locator("figure", has_text="Volcano plot").locator(".plot").first
    plot.evaluate("draw")
    labels, points = (
        [each.bounding_box() for each in plot.locator(selector).all()]
        for selector in (".annotation-text", ".scatterlayer .point")
    )

    def overlap(a, b, start, size):
        return min(a[start] + a[size], b[start] + b[size]) - max(a[start], b[start])

    assert len(labels) > 1
    for a, b in [*combinations(labels, 2), *product(labels, points)]:
        assert min(overlap(a, b, "x", "width"), overlap(a, b, "y", "height")) < 2


def test_on_a_phone_a_swipe_opens_nothing_and_a_tap_does(published, visit):
    page = visit(published, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    plot = page.locator("#answer .plot").first
    plot.evaluate("draw")
    touches = page.context.new_cdp_session(page)

    def touch(*moves):
        point = plot.locator(".point").first
        point.evaluate("point => point.scrollIntoView({block: 'center', inline: 'center'})")
        box = point.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, down in [("touchStart", 0), *(("touchMove", each) for each in moves)]:
            points = [{"x": x, "y": y + down}]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        if moves:
            # A finger that rests before it lifts leaves the page still.
            page.wait_for_timeout(300)
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch(-20, -40)
    page.wait_for_timeout(400)
    assert page.evaluate("location.hash") == ""
    touch()
    expect(page.locator("#panel figure").first).to_be_visible()
    assert page.locator("dialog").evaluate("root => root.scrollWidth") <= 360


@pytest.mark.parametrize("link", [None, "#trials a"])
def test_print_repeats_headings_and_keeps_labels_legible(published, visit, tmp_path, link):
    page = visit(published)
    if link:
        page.locator(link).first.click()
        expect(page.locator("#panel figure").first).to_be_visible()
    heading = "SMD, weighted" if link else "Hazard ratio"
    # Enough rows to run over a page.
    page.locator("table", has_text=heading).last.evaluate(
        "t => { for (const _ of Array(90)) t.tBodies[0].append(t.rows[1].cloneNode(true)) }"
    )
    page.pdf(path=tmp_path / "printed.pdf", format="A4", prefer_css_page_size=True)
    sizes = []

    def measure(text, placing, scaling, font, size):
        if text.startswith(("Days since starting", "Risk difference per 100 people")):
            sizes.append(size * abs(placing[0] * scaling[0]))

    pages = [
        each.extract_text(visitor_text=measure)
        for each in PdfReader(tmp_path / "printed.pdf").pages
    ]
    assert sum(heading in " ".join(text.split()) for text in pages) >= 2
    assert min(sizes) >= 8
