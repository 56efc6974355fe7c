"""The report in Chromium. The `visit` fixture fails on any console message or request."""

import csv
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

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
    assert curves.suggested_filename == f"{drug['drug_name']}-risk-curves.svg"
    assert "Days since starting the drug" in ElementTree.parse(curves.path()).getroot().itertext()
    baseline = saved(page, panel.get_by_role("button", name="Save baseline table"))
    rows = list(csv.DictReader(baseline.path().read_text("utf-8-sig").splitlines()))
    assert rows[0]["Drug"] == drug["drug_name"]
    assert "Age, mean" in [row["Characteristic"] for row in rows]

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
    for section in ("#answer article", "#literature"):
        page.locator(f"{section} a[href^='#']").first.click()
        expect(page.locator("#panel h2")).to_contain_text(HOSTILE)
        expect(page.locator("dialog")).to_be_visible()
        page.locator("#panel").evaluate(DRAW_ALL)
        assert page.locator("img, .plot a").count() == 0
        page.get_by_role("button", name="Close", exact=True).click()
    forest = saved(page, page.get_by_role("button", name="Save SVG").first)
    labels = ElementTree.parse(forest.path()).getroot().itertext()
    assert any(label.startswith("</script><img src=x") for label in labels)


@pytest.mark.parametrize("anchor", ["", "#trial-1"])
def test_it_fits_a_phone_and_prints_its_figures(published, visit, anchor):
    page = visit(published, anchor)
    root = page.locator("dialog" if anchor else "html")
    expect(root.locator("figure").first).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    assert root.evaluate("root => root.scrollWidth") <= 360
    plots = page.locator("#panel .plot:visible" if anchor else "main .plot:visible")
    assert plots.locator(".svg-container").count() < plots.count()
    assert page.pdf().startswith(b"%PDF")
    assert plots.locator(".svg-container").count() == plots.count()
