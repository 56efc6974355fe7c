"""One population gives the same cohorts and estimates in every layout and file type."""

import json
import shutil
import subprocess
from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reindicate.propensity import fit_models
from reindicate.protocols import estimate_study
from reindicate.protocols.trials.loading import load_cohorts
from reindicate.simulation.claims import record_claims
from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import load_study
from reindicate.warehouse import connect, refresh_cohorts

POPULATION = {"people": 700, "drugs": 8, "negative_controls": 2, "rare_codes": 50, "effects": True}
QUERIES = {
    "index_dates": "select * exclude (follow_up_end) from cohorts.index_dates",
    "covariates": """
        select index_id, domain, code, days_since
        from cohorts.covariates inner join cohorts.covariate_definitions using (covariate_id)
    """,
    "outcomes": "from cohorts.outcomes",
    "trial_members": "from cohorts.trial_members",
    "exposures": "from cohorts.exposures",
}


def as_sas(path):
    """MarketScan's own types: ids and dates as numbers, codes as text."""
    table = pl.read_csv(path, infer_schema=False)
    dates = [name for name in table.columns if name.endswith(("DATE", "DTSTART", "DTEND"))]
    numbers = {*dates, "ENROLID", "DOBYR", "DAYS", "DAYSUPP", "METQTY"}
    since_1960 = pl.col(dates).str.to_date("%m/%d/%Y") - pl.date(1960, 1, 1)
    table.with_columns(since_1960.dt.total_days().name.keep()).write_csv(path)
    variables = [
        {"name": name, "type": "NUMERIC" if name in numbers else "STRING"} for name in table.columns
    ]
    metadata, stata = path.with_suffix(".json"), path.with_suffix(".dta")
    metadata.write_text(json.dumps({"type": "STATA", "variables": variables}))
    for files in ((path, metadata, stata), (stata, path.with_suffix(".sas7bdat"))):
        subprocess.run(["readstat", *files], check=True, capture_output=True)
    for leftover in (path, metadata, stata):
        leftover.unlink()


def screened(directory, layout, file_type):
    is_sas = file_type == "sas7bdat"
    if is_sas and not shutil.which("readstat"):
        pytest.skip("readstat, which writes the SAS files, is not installed")
    folder = simulate(
        directory, Settings(**POPULATION, format=layout, file_type="csv" if is_sas else file_type)
    )
    if is_sas:
        for path in list((directory / "claims").rglob("*.csv")):
            as_sas(path)
    with folder.study_file.open("a") as study_file:
        study_file.write("analysis: {propensity: [logistic]}\n")
    study = load_study(folder.study_file)
    refresh_cohorts(folder, study)
    with connect(folder) as connection:
        tables = {
            name: connection.sql(f"{query} order by all").pl() for name, query in QUERIES.items()
        }
        cohorts = load_cohorts(connection, study)
    scores = fit_models(cohorts, study, lambda share: None)
    return tables, estimate_study(cohorts, scores, study, lambda share: None)["effect_estimates"]


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    return cache(lambda *form: screened(tmp_path_factory.mktemp("layout"), *form))


def test_the_warehouse_reads_back_what_was_simulated(screen):
    world = World(Settings(**POPULATION))
    claims = record_claims(world, world.lives(0))
    drugs = pl.Series(world.formulary.products)
    is_disease = pl.any_horizontal(pl.col("^dx.$").str.contains("^(41[0-4]|I2[0-5])"))
    expected = (
        claims.fills.with_columns(drug=drugs.gather(claims.fills["product"]))
        .explode("drug")
        .group_by("person_id", "drug")
        .agg(index_date=pl.min("date"))
        .join(claims.people, on="person_id")
        .join(
            claims.coded_visits()
            .filter(is_disease)
            .group_by("person_id")
            .agg(diagnosed=pl.min("date")),
            on="person_id",
        )
        .filter(
            pl.col("index_date") >= pl.col("diagnosed"),
            pl.col("index_date") >= pl.col("start_date") + pl.duration(days=365),
            pl.col("index_date") < pl.col("end_date"),
        )
    )
    tables, _ = screen("paper", "csv")
    key = ["person_id", "index_date"]
    assert expected.height > 500
    assert (
        tables["index_dates"].select(key).sort(key).rows() == expected.select(key).sort(key).rows()
    )


@pytest.mark.parametrize(
    ("layout", "file_type"),
    [("marketscan", "sas7bdat"), ("omop", "duckdb"), ("tuva", "gz"), ("synpuf", "parquet")],
)
def test_cohorts_and_estimates_do_not_depend_on_the_form(screen, layout, file_type):
    tables, estimates = screen(layout, file_type)
    for name, table in screen("paper", "csv")[0].items():
        assert_frame_equal(tables[name], table)
    # MarketScan does not record death, which elsewhere competes with the outcome.
    like = ("paper", "csv") if layout == "marketscan" else ("tuva", "gz")
    assert estimates["risk_difference"].is_not_null().sum() == 8
    assert_frame_equal(estimates, screen(*like)[1])
