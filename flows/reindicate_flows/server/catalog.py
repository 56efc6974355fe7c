"""The flows that can be started from Prefect's UI."""

from dataclasses import dataclass
from operator import attrgetter

from reindicate.study import Study
from reindicate_flows.server.forms import Form

PROTOCOL = ("outcomes", "eligibility", "comparator", "design", "analysis")
SCREEN_FORM = Form(("candidates", "disease", *PROTOCOL))


@dataclass(frozen=True)
class ServedFlow:
    name: str
    steps: str
    """`module:function`, imported only by the process that runs it."""
    needs: str
    """The setting of study.yml without which it is not served."""
    form: Form
    description: str


FLOWS = (
    ServedFlow(
        "screen",
        "reindicate_flows.screen:screen",
        "source",
        SCREEN_FORM,
        "Emulate a trial for every drug, and publish the results and the report.",
    ),
    ServedFlow(
        "one drug",
        "reindicate_flows.screen:screen",
        "source",
        Form(PROTOCOL, asks_for_drug=True),
        "Emulate one drug's trial, and publish it as the study's latest run.",
    ),
    ServedFlow(
        "feasibility",
        "reindicate_flows.screen:feasibility",
        "source",
        SCREEN_FORM,
        "Count people, events and power for each drug. Nothing is trained or published.",
    ),
    ServedFlow(
        "refresh cohorts",
        "reindicate_flows.refresh:refresh",
        "source",
        Form(),
        "Rebuild the cohorts from the claims as they now are.",
    ),
    ServedFlow(
        "literature",
        "reindicate_flows.literature:literature",
        "literature",
        Form(),
        "Rank and map drugs from the study's abstracts.",
    ),
    ServedFlow(
        "off-label use",
        "reindicate_flows.offlabel:offlabel",
        "offlabel",
        Form(),
        "Find off-label uses in the study's notes or claims.",
    ),
    ServedFlow(
        "pre-clinical",
        "reindicate_flows.preclinical:preclinical",
        "knowledge.indications",
        Form(),
        "Rank drugs by their likeness to the disease's known treatments.",
    ),
)


def flows_for(study: Study) -> list[ServedFlow]:
    return [flow for flow in FLOWS if attrgetter(flow.needs)(study)]
