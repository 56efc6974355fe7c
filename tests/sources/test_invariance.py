"""How the same claims are laid out in files changes nothing."""

import json
import random
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from reindicate.study import StudyFolder
from reindicate.warehouse import connect, refresh_cohorts, run_dbt
from tests.sources.deliveries import omop_tables, rows

CHECKOUT = Path(__file__).parents[2]
COHORT_TABLES = ["index_dates", "covariates", "outcomes", "trial_members", "attrition"]
COHORT_TABLE_NAMES = "select table_name from duckdb_tables() where schema_name = 'cohorts'"
EMPTY_HERE = {"overlapping_controls", "criterion_units", "result_levels", "last_results"}
EVERY_KIND_OF_TRIAL = {
    "candidates": {"min_users": 2, "levels": ["ingredient", "class", "combination"]},
    "comparator": {"strategies": ["pooled", "same_class"]},
    "negative_controls": [{"name": "control", "icd9": ["250"], "except_drugs": ["X01AA"]}],
}


def example_study(root, **sections):
    shutil.copytree(CHECKOUT / "examples", root / "examples")
    study = YAML(typ="safe").load((CHECKOUT / "study.yml").read_text()) | sections
    (root / "study.yml").write_text(json.dumps(study))
    return StudyFolder.of(root)


def built(folder):
    refresh_cohorts(folder)
    cohorts = {table: rows(folder, f"from cohorts.{table}") for table in COHORT_TABLES}
    return omop_tables(folder) | cohorts


def claims_files(folder):
    for path in sorted((folder.root / "examples" / "claims").rglob("*.csv")):
        header, *lines = path.read_text().splitlines(keepends=True)
        yield path, header, lines


def shuffle_rows(folder, rng):
    for path, header, lines in claims_files(folder):
        path.write_text("".join([header, *rng.sample(lines, len(lines))]))


def split_files(folder, rng):
    for path, header, lines in claims_files(folder):
        cut = rng.randint(0, len(lines))
        path.write_text("".join([header, *lines[:cut]]))
        path.with_stem(f"{path.stem}_2").write_text("".join([header, *lines[cut:]]))


def duplicate_files(folder, rng):
    for path, _, _ in claims_files(folder):
        if rng.random() < 0.5:
            shutil.copy(path, path.with_stem(f"{path.stem} - Copy"))


def add_reversed_fills(folder, rng, may_repeat_a_fill=True):
    """Repeats of real fills, and fills of other people's drugs on other days."""
    files = [file for file in claims_files(folder) if file[0].parent.name == "drug" and file[2]]
    for path, header, lines in files:
        added = []
        for _ in range(20):
            person, ndc, day, supply = rng.choice(lines).strip().split(",")
            if not may_repeat_a_fill or rng.random() < 0.5:
                moved = datetime.strptime(day, "%m/%d/%Y") - timedelta(rng.randint(1, 400))
                ndc, day, supply = rng.choice(lines).split(",")[1], f"{moved:%m/%d/%Y}", "17"
            added += [f"{person},{ndc},{day},{sign}{supply}\n" for sign in ("", "-")]
        if rng.random() < 0.5:
            path.write_text("".join([header, *lines, *added]))
        else:
            path.with_stem(f"{path.stem}_9").write_text("".join([header, *added]))


def do_everything(folder, rng):
    # Once its copies lie in two files, a repeated fill cannot be told from a duplicated one.
    add_reversed_fills(folder, rng, may_repeat_a_fill=False)
    for change in (shuffle_rows, split_files, duplicate_files):
        change(folder, rng)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """`dbt build` also runs the unit tests, and the data tests that hold each table's grain."""
    folder = example_study(tmp_path_factory.mktemp("clean"), **EVERY_KIND_OF_TRIAL)
    run_dbt(folder, ["+tag:cohort_build"], command="build", read_claims=True)
    with connect(folder) as connection:
        for (table,) in connection.sql(COHORT_TABLE_NAMES).fetchall():
            has_rows = connection.sql(f"from cohorts.{table} limit 1").fetchall()
            assert has_rows or table in EMPTY_HERE, table
    tables = built(folder)
    assert all(tables[name] for name in [*COHORT_TABLES, "drug_exposure", "condition_occurrence"])
    return tables


@pytest.mark.parametrize(
    ("change", "seed"), [(add_reversed_fills, 0), (do_everything, 1), (do_everything, 2)]
)
def test_the_cohorts_are_the_same(clean, tmp_path, change, seed):
    folder = example_study(tmp_path, **EVERY_KIND_OF_TRIAL)
    change(folder, random.Random(seed))
    assert built(folder) == clean
    balance = "sum(if(measure = 'read', n_rows, -n_rows))"
    assert not rows(
        folder,
        "select source_table from quality.data_quality "
        f"where measure in ('read', 'kept', 'dropped') group by all having {balance} != 0",
    )
