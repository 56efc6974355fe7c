"""MarketScan: the trial-emulation paper's extract, and the tables as delivered."""

import polars as pl

from reindicate.simulation.claims import DIAGNOSES, PROCEDURE, Claims
from reindicate.simulation.conditions import DISEASE

MEDICARE_AGE = 65

_PERSON = pl.col("person_id").alias("ENROLID")
_BIRTH_AND_SEX = (
    pl.col("birth_year").alias("DOBYR"),
    pl.when("is_male").then(pl.lit("1")).otherwise(pl.lit("2")).alias("SEX"),
)
_CODES = (
    *(pl.col(column).alias(column.upper()) for column in DIAGNOSES),
    pl.when("is_icd10").then(pl.lit("0")).otherwise(pl.lit("9")).alias("DXVER"),
    PROCEDURE.alias("PROC1"),
)
_ADMISSION = (
    pl.col("date").alias("ADMDATE"),
    pl.col("end_date").alias("DISDATE"),
    (pl.col("end_date") - pl.col("date")).dt.total_days().alias("DAYS"),
)
_SERVICE_DATE = pl.col("date").alias("SVCDATE")
_FILL = (pl.col("ndc").alias("NDCNUM"), _SERVICE_DATE, pl.col("days_supply").alias("DAYSUPP"))


def extract_tables(claims: Claims) -> dict[str, pl.DataFrame]:
    visits = claims.coded_visits()
    diagnosed = (
        claims.visits.filter(pl.col("dx1") == claims.codebook.conditions.index(DISEASE))
        .group_by("person_id")
        .agg(index_date=pl.min("date"))
    )
    cohort = claims.people.join(diagnosed, on="person_id", how="left", maintain_order="left")
    tables = {
        "Cohort": cohort.select(_PERSON, "index_date", DTSTART="start_date", DTEND="end_date"),
        "demo": claims.people.select(_PERSON, *_BIRTH_AND_SEX),
    }
    for name, rows, columns in (
        ("drug/drug", claims.fills, _FILL),
        ("inpatient/inpat", visits.filter("is_inpatient"), (*_CODES, *_ADMISSION)),
        ("outpatient/outpat", visits.remove("is_inpatient"), (*_CODES, _SERVICE_DATE)),
    ):
        for (year,), part in rows.group_by(pl.col("date").dt.year()):
            tables[f"{name}{year % 100}"] = part.select(_PERSON, *columns)
    return tables


def native_tables(claims: Claims) -> dict[str, pl.DataFrame]:
    """People move from the commercial files to the Medicare files in the year they turn 65."""
    visits = claims.coded_visits()
    admissions = visits.filter("is_inpatient")
    months = claims.people.select(
        "person_id", "end_date", date=pl.date_ranges("start_date", "end_date", "1mo")
    ).explode("date")
    month_end = pl.min_horizontal(pl.col("date").dt.month_end(), "end_date").alias("DTEND")
    principal = pl.col("dx1").alias("PDX")
    year = pl.col("date").dt.year()
    tables = {}
    for letter, rows, columns in (
        ("d", claims.fills, (*_FILL, pl.col("days_supply").alias("METQTY"))),
        ("i", admissions, (*_ADMISSION, principal, *_CODES)),
        ("s", admissions, (*_ADMISSION[:2], _SERVICE_DATE, principal, *_CODES)),
        ("o", visits.remove("is_inpatient"), (_SERVICE_DATE, *_CODES)),
        ("t", months, (pl.col("date").alias("DTSTART"), month_end, pl.lit("1").alias("RX"))),
    ):
        rows = rows.join(
            claims.people.select("person_id", "birth_year", "is_male"),
            on="person_id",
            maintain_order="left",
        ).with_columns(year=year, is_medicare=year - pl.col("birth_year") >= MEDICARE_AGE)
        for (file_year, is_medicare), part in rows.group_by("year", "is_medicare"):
            table = part.select(_PERSON, *_BIRTH_AND_SEX, *columns)
            # DXVER first appears in the files of 2015.
            tables[f"{'mdcr' if is_medicare else 'ccae'}{letter}{file_year % 100}1"] = (
                table if file_year >= 2015 else table.drop("DXVER", strict=False)
            )
    return tables
