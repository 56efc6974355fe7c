"""The report of a screen of all outcomes, in Chromium."""

import shutil

import duckdb
from playwright.sync_api import expect
from pypdf import PdfReader

from reindicate.report import formats, write_manuscript_files, write_report
from reindicate.study import StudyFolder
from tests.all_outcomes.conftest import HEART_FAILURE
from tests.report.reading import query
from tests.report.test_browser import HOSTILE


def test_the_heat_map_opens_pairs_and_rankings_by_keyboard(screened, visit):
    pairs = query(screened.folder, "from latest_effect_estimates")
    page = visit(screened.folder)
    cells, panel = page.locator("#heat-map td a"), page.locator("#panel")
    expect(cells).to_have_count(len(pairs))
    n_candidates = sum(pair["is_candidate"] for pair in pairs)
    expect(page.locator("#heat-map td [data-verdict=candidate]")).to_have_count(n_candidates)
    expect(page.locator("#answer")).to_contain_text(f"Of {len(pairs):,} primary trials")

    page.get_by_role("searchbox", name="Search drugs").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(panel.locator(".about")).to_contain_text(HEART_FAILURE)
    expect(panel).to_contain_text("Risk curves")
    page.keyboard.press("Escape")
    expect(cells.first).to_be_focused()

    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    drug = page.locator("#heat-map thead a").nth(1).inner_text()
    outcome = page.locator("#heat-map tbody th").nth(1).inner_text()
    [pair] = (each for each in pairs if (each["drug_name"], each["outcome"]) == (drug, outcome))
    page.keyboard.press("Enter")
    expect(panel.locator("h2")).to_have_text(f"{drug}: {outcome}")
    expect(panel).to_contain_text("It had only the first pass")
    expect(panel).to_contain_text(formats.difference(formats.headline(pair)))

    panel.get_by_role("link").last.click()
    expect(panel.locator("h2")).to_have_text(f"Drugs for {outcome}")
    ranked = query(screened.folder, "from latest_pair_rankings order by rank_for_outcome")
    expected = [each["drug_name"] for each in ranked if each["outcome"] == outcome]
    page.reload()
    expect(panel.locator("tbody a")).to_have_text(expected)


def test_on_a_phone_and_on_paper_with_names_kept_as_text(screened, visit, tmp_path):
    folder = StudyFolder.of(tmp_path)
    shutil.copyfile(screened.folder.results, folder.results)
    with duckdb.connect(folder.results) as results:
        for table in ("effect_estimates", "pair_rankings"):
            results.execute(f"update {table} set outcome = ? where outcome = 'Asthma'", [HOSTILE])
        # Findings without a page of their own, as when there are hundreds.
        results.execute("update effect_estimates set is_first_pass = true")
    write_report(folder)
    page = visit(folder, viewport={"width": 360, "height": 700}, has_touch=True)
    expect(page.locator("#heat-map td").first).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.pdf(path=tmp_path / "report.pdf")
    printed = " ".join(each.extract_text() for each in PdfReader(tmp_path / "report.pdf").pages)
    assert printed.count("▼") > 1

    page.get_by_role("searchbox", name="Search diseases").first.fill("onerror")
    expect(page.locator("#heat-map tbody th")).to_have_text([HOSTILE])
    page.locator("#heat-map td a").last.tap()
    expect(page.locator("#panel .about")).to_contain_text(HOSTILE)


def test_the_methods_say_what_was_screened(screened, tmp_path):
    write_manuscript_files(screened.folder, tmp_path)
    methods = (tmp_path / "methods.html").read_text()
    assert "Every diagnosis group with an event in 100 people" in methods
    assert "A first pass weights" in methods
