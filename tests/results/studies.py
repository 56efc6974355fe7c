"""A small simulated study whose names are as awkward as users can make them."""

import contextlib
import io
import json
import shutil
from dataclasses import dataclass

import polars as pl

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.study import StudyFolder, load_study
from reindicate_flows.cli import main
from tests.results.made_up import AWKWARD_NAMES, query

STUDY_NAME = " ".join(AWKWARD_NAMES)
RARE_NDC = "99999000011"
"""Unmapped, and filled 24 times by one person."""
OUTCOME_NAME = "=failure <b>of</b> {{ the }} 'heart'"


@dataclass
class Screened:
    status: int
    output: str
    errors: str


def screen(folder, *options):
    """The command line in this process, which saves each test the imports."""
    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        status = main(["screen", str(folder.study_file), *options])
    return Screened(status, output.getvalue(), errors.getvalue())


def edit_study(folder, **sections):
    settings = load_study(folder.study_file).model_dump(mode="json", exclude_unset=True)
    folder.study_file.write_text(json.dumps(settings | sections))


def awkward_study(root):
    folder = simulate(root, Settings(people=1000, drugs=8, negative_controls=0, rare_codes=20))
    crosswalk = root / "vocabulary/ndc_ingredient.csv"
    products = pl.read_csv(crosswalk, infer_schema=False)
    renamed = dict(zip(products["ingredient_name"].unique().sort(), AWKWARD_NAMES, strict=False))
    products.with_columns(pl.col("ingredient_name").replace(renamed)).write_csv(crosswalk)
    fills = next((root / "claims").rglob("drug*.csv"))
    refills = pl.read_csv(fills, infer_schema=False).head(1).with_columns(NDCNUM=pl.lit(RARE_NDC))
    with fills.open("a") as file:
        pl.concat([refills] * 24).write_csv(file, include_header=False)
    # Linked, so that a copy of the study has the very same input files, and so nothing to rebuild.
    for name in ("claims", "vocabulary"):
        (root / name).symlink_to((root / name).rename(root.with_name(f"{root.name}-{name}")))
    (root / "failure.csv").write_text("code,system\nI50,icd10\n")
    outcome = {"name": OUTCOME_NAME, "icd9": ["428"], "file": "failure.csv"}
    edit_study(folder, name=STUDY_NAME, outcomes=[outcome], candidates={"min_users": 40})
    return folder


def own_copy(template, tmp_path):
    """In a folder whose name needs quoting."""
    root = tmp_path / "Sjögren's study"
    shutil.copytree(template.root, root, symlinks=True)
    return StudyFolder.of(root)


def own_fills(folder):
    """A file of prescriptions that a test may change."""
    claims = folder.root / "claims"
    shared = claims.readlink()
    claims.unlink()
    return next(shutil.copytree(shared, claims).rglob("drug*.csv"))


def latest_estimates(folder):
    return query(folder, "select * exclude (run_id) from latest_effect_estimates order by all")


def run_ids(folder):
    return query(folder, "select run_id from runs order by run_number")["run_id"].to_list()
