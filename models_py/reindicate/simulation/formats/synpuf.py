"""CMS DE-SynPUF, which knows only ICD-9 and counts enrolment in months per year."""

import polars as pl

from reindicate.simulation.claims import DIAGNOSES, PROCEDURE, Claims
from reindicate.simulation.timeline import FIRST_DATE, LAST_DATE

_PERSON = pl.col("person_id").cast(pl.String).str.zfill(16).alias("DESYNPUF_ID")


def tables(claims: Claims) -> dict[str, pl.DataFrame]:
    visits = claims.coded_visits(icd9_only=True)
    claim = {
        "CLM_ID": "claim_id",
        "CLM_FROM_DT": "date",
        "CLM_THRU_DT": "end_date",
        **{f"ICD9_DGNS_CD_{at}": column for at, column in enumerate(DIAGNOSES, 1)},
    }
    years = f"{FIRST_DATE.year}_to_{LAST_DATE.year}"
    from_carrier = pl.col("claim_id") % 7 > 0
    office = visits.remove("is_inpatient")
    return {
        f"DE1_0_{years}_Carrier_Claims_Sample_1A": office.filter(from_carrier).select(
            _PERSON, PROCEDURE.alias("HCPCS_CD_1"), **claim
        ),
        f"DE1_0_{years}_Outpatient_Claims_Sample_1": office.remove(from_carrier).select(
            _PERSON, PROCEDURE.alias("HCPCS_CD_1"), **claim
        ),
        f"DE1_0_{years}_Inpatient_Claims_Sample_1": visits.filter("is_inpatient").select(
            _PERSON, **claim, CLM_ADMSN_DT="date", NCH_BENE_DSCHRG_DT="end_date"
        ),
        f"DE1_0_{years}_Prescription_Drug_Events_Sample_1": claims.fills.select(
            _PERSON,
            PDE_ID="claim_id",
            SRVC_DT="date",
            PROD_SRVC_ID="ndc",
            QTY_DSPNSD_NUM="days_supply",
            DAYS_SUPLY_NUM="days_supply",
        ),
    } | {
        f"DE1_0_{year}_Beneficiary_Summary_File_Sample_1": _beneficiaries(claims.people, year)
        for year in range(FIRST_DATE.year, LAST_DATE.year + 1)
    }


def _beneficiaries(people: pl.DataFrame, year: int) -> pl.DataFrame:
    start, end = pl.col("start_date").dt, pl.col("end_date").dt
    first_month = pl.when(start.year() == year).then(start.month()).otherwise(1)
    last_month = pl.when(end.year() == year).then(end.month()).otherwise(12)
    months = (last_month - first_month + 1).cast(pl.Int32)
    return people.filter(start.year() <= year, end.year() >= year).select(
        _PERSON,
        BENE_BIRTH_DT=pl.date("birth_year", 1, 1),
        BENE_DEATH_DT=pl.when(end.year() == year).then("death_date"),
        BENE_SEX_IDENT_CD=pl.when("is_male").then(pl.lit("1")).otherwise(pl.lit("2")),
        BENE_HI_CVRAGE_TOT_MONS=months,
        BENE_SMI_CVRAGE_TOT_MONS=months,
        BENE_HMO_CVRAGE_TOT_MONS=0,
        PLAN_CVRG_MOS_NUM=months,
    )
