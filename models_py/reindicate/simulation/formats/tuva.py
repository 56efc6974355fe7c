"""The Tuva input layer."""

import polars as pl

from reindicate.simulation.claims import DIAGNOSES, PROCEDURE, Claims
from reindicate.simulation.clinical import LAB_LOINC, LAB_NAME, LAB_UNIT


def tables(claims: Claims) -> dict[str, pl.DataFrame]:
    def by_setting(inpatient: str | None, outpatient: str | None) -> pl.Expr:
        return pl.when("is_inpatient").then(pl.lit(inpatient)).otherwise(pl.lit(outpatient))

    tables = {
        "eligibility": claims.people.select(
            "person_id",
            gender=pl.when("is_male").then(pl.lit("male")).otherwise(pl.lit("female")),
            birth_date=pl.date("birth_year", 1, 1),
            death_date="death_date",
            death_flag=pl.col("death_date").is_not_null().cast(pl.Int32),
            enrollment_start_date="start_date",
            enrollment_end_date="end_date",
        ),
        "medical_claim": claims.coded_visits().select(
            "claim_id",
            PROCEDURE.alias("hcpcs_code"),
            claim_line_number=1,
            claim_type=by_setting("institutional", "professional"),
            person_id="person_id",
            claim_start_date="date",
            claim_end_date="end_date",
            admission_date=pl.when("is_inpatient").then("date"),
            discharge_date=pl.when("is_inpatient").then("end_date"),
            place_of_service_code=by_setting(None, "11"),
            bill_type_code=by_setting("111", None),
            diagnosis_code_type=pl.when("is_icd10")
            .then(pl.lit("icd-10-cm"))
            .otherwise(pl.lit("icd-9-cm")),
            **{f"diagnosis_code_{at}": column for at, column in enumerate(DIAGNOSES, 1)},
        ),
        "pharmacy_claim": claims.fills.select(
            "claim_id",
            claim_line_number=1,
            person_id="person_id",
            dispensing_date="date",
            ndc_code="ndc",
            quantity="days_supply",
            days_supply="days_supply",
        ),
    }
    if claims.lab_tests is not None:
        tables["lab_result"] = claims.lab_tests.select(
            lab_result_id="claim_id",
            person_id="person_id",
            source_code_type=pl.lit("loinc"),
            source_code=pl.lit(LAB_LOINC),
            source_description=pl.lit(LAB_NAME),
            result=pl.col("result").cast(pl.String),
            result_date="date",
            collection_date="date",
            source_units=pl.lit(LAB_UNIT),
        )
    return tables
