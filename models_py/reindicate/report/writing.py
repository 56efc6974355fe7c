"""Put the sections in order, and write the files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from markupsafe import Markup

from reindicate.errors import ReindicateError
from reindicate.pages import page, script_json
from reindicate.report import manuscript
from reindicate.report.blocks import Section
from reindicate.report.figures.theme import TEMPLATE
from reindicate.report.forest_image import forest_svg
from reindicate.report.formats import listed
from reindicate.report.published import Published
from reindicate.report.rendering import asset, render
from reindicate.report.screen import Screen
from reindicate.report.sections.all_outcomes import all_outcomes
from reindicate.report.sections.answer import answer
from reindicate.report.sections.classes import classes
from reindicate.report.sections.cohort import data_quality, population
from reindicate.report.sections.combined import combined
from reindicate.report.sections.confirmation import confirmation
from reindicate.report.sections.drug_panel import drug_panels
from reindicate.report.sections.evidence import evidence, known_treatments
from reindicate.report.sections.literature import literature
from reindicate.report.sections.offlabel import offlabel
from reindicate.report.sections.paper import paper
from reindicate.report.sections.protocol import protocol
from reindicate.report.sections.report_card import report_card
from reindicate.report.sections.trial_panel import trial_panels
from reindicate.report.sections.trial_table import trial_table
from reindicate.report.supplement import supplement_files
from reindicate.study import StudyFolder
from reindicate.warehouse.results import open_results

_INPUTS = {
    "screen": "claims",
    "combine": "claims",
    "report_card": "claims",
    "literature": "abstracts",
    "offlabel": "off-label records",
    "preclinical": "drug properties",
}


def write_report(folder: StudyFolder, path: Path | None = None, run_id: str | None = None) -> Path:
    """The newest run of each kind, or the run named, as one page: `report.html` by default."""
    with open_results(folder, run_id) as connection:
        published = Published.read(connection)
        if not published.runs:
            raise ReindicateError(
                f"{folder.results}: holds only one-drug runs; name one with --run"
            )
        html = _page(published)
    return _replace(path or folder.report, html)


def write_manuscript_files(folder: StudyFolder, out: Path, run_id: str | None = None) -> list[Path]:
    with open_results(folder, run_id) as connection:
        published = Published.read(connection)
        if "screen" not in published.runs:
            raise ReindicateError(f"{folder.results}: holds no screen; run `reindicate screen`")
        screen = Screen(published)
        title = f"Risk over {screen.follow_up}" + (
            ", in simulated claims" if screen.is_simulated else ""
        )
        files = {
            "results.csv": manuscript.results_csv(screen),
            "sensitivity_and_subgroups.csv": manuscript.side_analyses_csv(screen),
            "baseline_characteristics.csv": manuscript.baseline_csv(
                screen, [(trial, manuscript.baseline(trial)) for trial in screen.trials]
            ),
            "attrition.csv": manuscript.attrition_csv(screen),
            "forest.svg": forest_svg(screen.estimates, title),
            **supplement_files(screen),
        }
    for name, content in files.items():
        _replace(out / name, content)
    return list(dict.fromkeys(out / name.partition("/")[0] for name in files))


def _page(published: Published) -> str:
    screen = Screen(published) if "screen" in published.runs else None
    runs = list(published.runs.values())
    name = published.runs.get("screen", runs[-1])["study_name"]
    simulated = {run["kind"] for run in runs if run["is_simulated"]}
    if "combine" in published.runs:
        sections, panels = combined(published)
    else:
        sections, panels = _sections(published, screen), trial_panels(screen) if screen else []
    body = render(
        "report.html",
        name=name,
        screen=screen,
        runs=runs,
        simulated=listed(dict.fromkeys(_INPUTS[kind] for kind in _INPUTS if kind in simulated)),
        sections=[section for section in sections if any(section.blocks)],
        panels=[*panels, *drug_panels(published, screen)],
        figure_template=script_json(TEMPLATE),
    )
    scripts = [asset(f"{script}.js") for script in ("figures", "tables", "pairs", "panels")]
    style = asset("report.css") + asset("pairs.css")
    return page(f"{name}: reindicate", Markup(body), style, scripts)


def _sections(published: Published, screen: Screen | None) -> list[Section]:
    front = evidence(published, screen)
    beyond_claims = [known_treatments(published), literature(published), offlabel(published)]
    if screen is None:
        return [confirmation(published, screen), report_card(published), front, *beyond_claims]
    return [
        answer(screen),
        confirmation(published, screen),
        all_outcomes(screen),
        front,
        trial_table(screen),
        report_card(published),
        classes(screen),
        paper(screen),
        *beyond_claims,
        population(screen),
        data_quality(screen),
        protocol(screen),
    ]


def _replace(path: Path, content: str) -> Path:
    """A reader, or a full disk, never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / path.name
        draft.write_bytes(content.encode())
        return draft.replace(path)
