"""The data, the protocol of the emulated trial, and what its estimates assume."""

from markupsafe import Markup

from reindicate.report import blocks, formats, target_trial
from reindicate.report.blocks import Section, element, part
from reindicate.report.definitions import defined
from reindicate.report.screen import Screen


def protocol(screen: Screen) -> Section:
    head = element("tr", *(element("th", title) for title in target_trial.HEADINGS))
    body = (
        element("tr", element("th", name), element("td", target), element("td", emulation))
        for name, target, emulation in target_trial.components(screen)
    )
    assumptions = (element("li", each) for each in target_trial.assumptions(screen))
    return Section(
        "protocol",
        "The protocol",
        [
            part("The data", element("p", target_trial.data_source(screen))),
            element("table", element("thead", head), element("tbody", *body), style="protocol"),
            part("What the estimates assume", element("ol", *assumptions)),
            _controls(screen),
        ],
    )


def _controls(screen: Screen) -> Markup:
    controls = [element("li", defined(each)) for each in screen.study["negative_controls"]]
    if not controls:
        return blocks.note("The study names no negative controls, so no estimate is calibrated.")
    return blocks.folded(
        formats.counted(len(controls), "negative control"), element("ul", *controls)
    )
