"""Commands for evidence from outside the claims: abstracts, notes and drug structures."""

from pathlib import Path

from cyclopts import App

from reindicate.errors import ReindicateError
from reindicate_flows.commands import STUDY_FILE, StudyPath, app, read_study

literature = App(name="literature", help="Rank drugs for any disease from abstracts, and map them.")
app.command(literature)


@app.command
def annotate(
    documents: list[Path], /, *, lexicon: list[Path], out: Path = Path("mentions.parquet")
) -> None:
    """Find a lexicon's concepts in abstracts or notes.

    Args:
        documents: PubMed XML, or records with id and either text or title and abstract.
        lexicon: UMLS, MeSH, DrugBank, or a CSV of concept_id, term, group. May be repeated.
        out: The Parquet file to write.
    """
    from reindicate.evidence.text import Annotator, load_lexicon
    from reindicate.evidence.text.documents import list_files
    from reindicate.evidence.text.mention_files import annotate_files

    files = list_files(documents)
    if out.suffix.lower() != ".parquet":
        raise ReindicateError(f"{out}: mentions are written as Parquet; end the name in .parquet")
    if out.exists() and any(map(out.samefile, filter(Path.exists, [*files, *lexicon]))):
        raise ReindicateError(f"{out}: is also an input; choose another name for --out")
    terms = load_lexicon(lexicon)
    done = annotate_files(files, Annotator(terms), out)
    print(f"Wrote {done.n_mentions:,} mentions in {done.n_documents:,} documents to {out}")
    if n_left_out := len(terms.left_out):
        print(
            f"Left out {n_left_out:,} lexicon rows that are in none of the groups, "
            f"{terms.left_out['is_unclassified'].sum():,} of them for lack of a tree number"
        )
    if done.n_empty:
        print(f"{done.n_empty:,} records have no text")
    if done.n_withdrawn:
        print(
            f"Left out {done.n_withdrawn:,} PubMed records that are deletions, deleted or revised"
        )


@app.command
def offlabel(study: StudyPath = STUDY_FILE, /) -> None:
    """Detect off-label use in clinical notes or claims, and publish it."""
    folder, settings = read_study(study)

    from reindicate_flows.launch import run_flow
    from reindicate_flows.offlabel import offlabel

    run_flow(offlabel, folder, settings)


@app.command
def preclinical(study: StudyPath = STUDY_FILE, /) -> None:
    """Rank drugs by their likeness to known treatments, and publish the results."""
    folder, settings = read_study(study)

    from reindicate_flows.launch import run_flow
    from reindicate_flows.preclinical import preclinical

    run_flow(preclinical, folder, settings)


@literature.command
def fetch(study: StudyPath = STUDY_FILE, /) -> None:
    """Download abstracts for the study's drugs and diseases from PubMed."""
    from reindicate_flows.launch import run_flow
    from reindicate_flows.pubmed import fetch_pubmed

    run_flow(fetch_pubmed, *read_study(study))


@literature.command
def rank(study: StudyPath = STUDY_FILE, /) -> None:
    """Annotate the abstracts, rank drugs and diseases, and draw the map."""
    folder, settings = read_study(study)

    from reindicate_flows.launch import run_flow
    from reindicate_flows.literature import literature

    run_flow(literature, folder, settings)


@literature.command
def similar(drug: str, study: StudyPath = STUDY_FILE, /, *, top: int = 15) -> None:
    """List the drugs that are written about most like a drug, given by name, synonym or id."""
    _look_up("similar_drugs", drug, study, top)


@literature.command
def drugs(disease: str, study: StudyPath = STUDY_FILE, /, *, top: int = 15) -> None:
    """List the drugs closest to a disease, and those that may cause it."""
    _look_up("drugs_for", disease, study, top)


@literature.command
def diseases(drug: str, study: StudyPath = STUDY_FILE, /, *, top: int = 15) -> None:
    """List the diseases closest to a drug, and those that it may cause."""
    _look_up("diseases_for", drug, study, top)


def _look_up(question: str, name: str, study: Path, top: int) -> None:
    from reindicate.evidence.literature.lookups import CAUTION, Lookup
    from reindicate.study import StudyFolder
    from reindicate.warehouse.results import open_results
    from reindicate_flows.steps import show

    folder = StudyFolder.of(study)
    if top < 1:
        raise ReindicateError("--top must be 1 or more")
    if not folder.results.exists():
        raise ReindicateError(f"{folder.results}: no results yet; run `reindicate literature rank`")
    with open_results(folder) as results:
        tables = getattr(Lookup(results, folder, top), question)(name)
    for title, lines in tables.items():
        show(title, lines)
    if question != "similar_drugs":
        print(CAUTION)
