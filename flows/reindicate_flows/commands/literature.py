"""`reindicate literature`: fetch abstracts, rank and map drugs, and look the results up."""

import argparse

from reindicate_flows.commands import Commands

LOOKUPS = (
    ("similar", "DRUG", "list the drugs that are written about most like a drug"),
    ("drugs", "DISEASE", "list the drugs closest to a disease"),
    ("diseases", "DRUG", "list the diseases closest to a drug"),
)


def register(commands: Commands) -> None:
    summary = "rank drugs for any disease from abstracts, and map them"
    parser = commands.add_parser("literature", help=summary, description=summary)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, handler, summary in (
        ("fetch", fetch, "download abstracts for the study's drugs and diseases from PubMed"),
        ("rank", rank, "annotate the abstracts, rank drugs and diseases, and draw the map"),
    ):
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument("study", nargs="?", default="study.yml", metavar="STUDY.yml")
        action.set_defaults(handler=handler)
    for name, subject, summary in LOOKUPS:
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument("name", metavar=subject, help="a name or id")
        action.add_argument("study", nargs="?", default="study.yml", metavar="STUDY.yml")
        action.add_argument("--top", type=int, default=15, help="how many (default 15)")
        action.set_defaults(handler=look_up, question=name)


def rank(arguments: argparse.Namespace) -> None:
    from reindicate.study import StudyFolder, load_study

    folder = StudyFolder.of(arguments.study)
    study = load_study(folder.study_file)

    from reindicate_flows.literature import literature
    from reindicate_flows.runners import run_flow

    run_flow(literature, folder, study)


def fetch(arguments: argparse.Namespace) -> None:
    from reindicate.study import StudyFolder, load_study
    from reindicate_flows.pubmed import fetch_pubmed
    from reindicate_flows.runners import run_flow

    folder = StudyFolder.of(arguments.study)
    run_flow(fetch_pubmed, folder, load_study(folder.study_file))


def look_up(arguments: argparse.Namespace) -> None:
    from reindicate.errors import ReindicateError
    from reindicate.evidence.literature import lookups
    from reindicate.study import StudyFolder
    from reindicate.warehouse.results import open_results
    from reindicate_flows.steps import show, tell

    folder = StudyFolder.of(arguments.study)
    if arguments.top < 1:
        raise ReindicateError("--top must be 1 or more")
    if not folder.results.exists():
        raise ReindicateError(f"{folder.results}: no results yet; run `reindicate literature rank`")
    ask, title = {
        "similar": (lookups.similar_drugs, "Drugs most like"),
        "drugs": (lookups.drugs_for, "Drugs closest to"),
        "diseases": (lookups.diseases_for, "Diseases closest to"),
    }[arguments.question]
    with open_results(folder) as results:
        show(f"{title} {arguments.name}", ask(results, arguments.name, arguments.top))
    if arguments.question != "similar":
        tell(lookups.CAUTION)
