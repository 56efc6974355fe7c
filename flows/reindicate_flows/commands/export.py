"""`reindicate export`: the published tables, as files or to PostgreSQL."""

import argparse
from pathlib import Path

from reindicate.errors import ReindicateError
from reindicate_flows.commands import Commands


def register(commands: Commands) -> None:
    summary = "write the published tables as CSV or Parquet, or send them to PostgreSQL"
    parser = commands.add_parser("export", help=summary, description=summary)
    parser.add_argument("study", nargs="?", default="study.yml", metavar="STUDY.yml")
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: export, beside the study")
    parser.add_argument(
        "--run", default="latest", help="a run_id, all, or latest (the newest run of each kind)"
    )
    parser.add_argument(
        "--postgres", action="store_true", help="send every run to publish.postgres instead"
    )
    parser.set_defaults(handler=export)


def export(arguments: argparse.Namespace) -> None:
    from reindicate.study import StudyFolder, load_study
    from reindicate.warehouse.results import export_files
    from reindicate.warehouse.results.postgres import publish_postgres

    folder = StudyFolder.of(arguments.study)
    if not arguments.postgres:
        out = arguments.out or folder.root / "export"
        files = export_files(folder, out, arguments.format, arguments.run)
        print(f"Wrote {len(files)} tables to {out}")
    elif target := load_study(folder.study_file).publish.postgres:
        publish_postgres(folder, target)
        print(f"PostgreSQL schema {target.schema_name!r} is up to date")
    else:
        raise ReindicateError(f"{folder.study_file}: has no publish.postgres; add its schema_name")
