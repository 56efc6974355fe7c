"""The flows that can be started from Prefect's UI."""

from dataclasses import dataclass, field
from operator import attrgetter

from reindicate.study import Study
from reindicate_flows.server.forms import Form

SECTIONS = ("design", "candidates", "comparator", "analysis", "outcomes", "eligibility", "disease")


@dataclass(frozen=True)
class ServedFlow:
    name: str
    function: str
    """`module:function` in this package, imported only by the process that runs it."""
    needs: str
    """The setting of study.yml without which it is not served."""
    description: str
    form: Form = field(default_factory=Form)


FLOWS = (
    ServedFlow(
        "screen",
        "screen:screen",
        "source",
        "Emulate a trial for every drug, and publish the results and the report.",
        Form(SECTIONS),
    ),
    ServedFlow(
        "one drug",
        "screen:one_drug",
        "source",
        "Emulate one drug's trials. The study's latest screen and its report stay as they are.",
        Form(SECTIONS, asks_for_drug=True),
    ),
    ServedFlow(
        "confirm",
        "confirm:confirm",
        "design.holdout",
        "Test the latest screen's candidates in the people held out. Only the first test counts.",
    ),
    ServedFlow(
        "feasibility",
        "screen:feasibility",
        "source",
        "Count people, events and power for each drug. Nothing is trained or published.",
        Form(SECTIONS),
    ),
    ServedFlow(
        "report card",
        "report_card:report_card",
        "source",
        "Plant effects in the study's own cohorts, and report what the screen would find.",
        Form(SECTIONS),
    ),
    ServedFlow(
        "refresh cohorts",
        "refresh:refresh",
        "source",
        "Rebuild the cohorts from the claims as they now are.",
    ),
    ServedFlow(
        "literature",
        "literature:literature",
        "literature",
        "Rank and map drugs from the study's abstracts.",
    ),
    ServedFlow(
        "off-label use",
        "offlabel:offlabel",
        "offlabel",
        "Find off-label uses in the study's notes or claims.",
    ),
    ServedFlow(
        "pre-clinical",
        "preclinical:preclinical",
        "knowledge.indications",
        "Rank drugs by their likeness to the disease's known treatments.",
    ),
    ServedFlow(
        "combine",
        "combine:combine",
        "combine.results",
        "Pool the published screens of several databases, and find what replicates.",
    ),
)


def flows_for(study: Study) -> list[ServedFlow]:
    return [flow for flow in FLOWS if attrgetter(flow.needs)(study)]
