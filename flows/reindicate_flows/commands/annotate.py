"""`reindicate annotate`."""

import argparse
from pathlib import Path

from reindicate.errors import ReindicateError
from reindicate_flows.commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("annotate", help="find a lexicon's concepts in abstracts or notes")
    parser.add_argument(
        "documents",
        metavar="DOCS",
        type=Path,
        nargs="+",
        help="PubMed XML, or records with id and either text or title and abstract",
    )
    parser.add_argument(
        "--lexicon",
        metavar="PATH",
        type=Path,
        action="append",
        required=True,
        help="UMLS, MeSH, DrugBank, or a CSV of concept_id, term, group; may be repeated",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("mentions.parquet"), help="the Parquet file to write"
    )
    parser.set_defaults(handler=annotate)


def annotate(arguments: argparse.Namespace) -> None:
    from reindicate.evidence.text import Annotator, load_lexicon
    from reindicate.evidence.text.documents import list_files
    from reindicate.evidence.text.mention_files import annotate_files

    documents, out = list_files(arguments.documents), arguments.out
    if out.suffix.lower() != ".parquet":
        raise ReindicateError(f"{out}: mentions are written as Parquet; end the name in .parquet")
    if out.exists() and any(
        map(out.samefile, filter(Path.exists, [*documents, *arguments.lexicon]))
    ):
        raise ReindicateError(f"{out}: is also an input; choose another name for --out")
    done = annotate_files(documents, Annotator(load_lexicon(arguments.lexicon)), out)
    print(f"Wrote {done.n_mentions:,} mentions in {done.n_documents:,} documents to {out}")
    if done.n_empty:
        print(f"{done.n_empty:,} records have no text")
    if done.n_withdrawn:
        print(
            f"Left out {done.n_withdrawn:,} PubMed records that are deletions, deleted or revised"
        )
