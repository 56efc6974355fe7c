"""Small deliveries written by the tests, and the warehouse built from them."""

import csv
import json
import subprocess
from pathlib import Path

from reindicate.study import StudyFolder, load_study
from reindicate.warehouse import connect, run_dbt
from reindicate.warehouse.inputs import load_inputs

OMOP_TABLES = [
    "person",
    "observation_period",
    "condition_code",
    "condition_occurrence",
    "procedure_occurrence",
    "inpatient_stay",
    "drug_exposure",
    "ingredient_class",
]
STATIN, PRIL, COMBINATION = "00071015523", "00006010658", "54868467500"
CROSSWALK = f"""ndc,ingredient_id,ingredient_name
{STATIN},1,statin
{PRIL},2,pril
{COMBINATION},1,statin
{COMBINATION},2,pril
"""
EXTRACT = {
    "claims/demo.csv": "ENROLID,DOBYR,SEX\n1,1950,1\n2,1960,2\n",
    "claims/Cohort.csv": (
        "ENROLID,DTSTART,DTEND\n1,01/01/2012,12/31/2016\n2,01/01/2012,12/31/2016\n"
    ),
    "claims/drug/drug12.csv": (
        f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n1,{STATIN},03/04/2012,30\n2,{PRIL},11/25/2012,90\n"
    ),
    "claims/outpatient/outpat12.csv": "ENROLID,DX1,DX2,SVCDATE\n1,41401,4019,02/01/2012\n",
    "vocabulary/ndc_ingredient.csv": CROSSWALK,
}


def write_files(root, files):
    for name, content in files.items():
        path = Path(root) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def write_study(root, files, **source):
    """A study that has a source and nothing else."""
    settings = {"name": "test", "source": {"format": "marketscan", **source}}
    write_files(root, {**files, "study.yml": json.dumps(settings)})
    return StudyFolder.of(root)


def write_sas(path, text, numbers):
    """With ReadStat's own writer. `numbers` names the numeric columns."""
    source, metadata = path.with_name("source.csv"), path.with_name("metadata.json")
    source.write_text(text)
    variables = [
        {"name": name, "type": "NUMERIC" if name in numbers else "STRING"}
        for name in next(csv.reader(text.splitlines()))
    ]
    metadata.write_text(json.dumps({"type": "STATA", "variables": variables}))
    stata = path.with_suffix(".dta")
    subprocess.run(["readstat", source, metadata, stata], check=True, capture_output=True)
    subprocess.run(["readstat", stata, path], check=True, capture_output=True)
    for scaffold in (source, metadata, stata):
        scaffold.unlink()


def load(folder):
    """Only read the files, which takes no dbt."""
    with connect(folder) as connection:
        return load_inputs(connection, load_study(folder.study_file), folder, read_claims=True)


def build(folder):
    run_dbt(folder, ["+omop", "+quality"], read_claims=True)
    return folder


def rows(folder, query):
    """Sorted, with dates as ISO text."""
    with connect(folder, read_only=True) as connection:
        found = connection.sql(f"from ({query}) order by all").fetchall()
    return [
        tuple(value.isoformat() if hasattr(value, "isoformat") else value for value in row)
        for row in found
    ]


def omop_tables(folder):
    return {table: rows(folder, f"from omop.{table}") for table in OMOP_TABLES}


def quality(folder, source_table, measure):
    return dict(
        rows(
            folder,
            "select detail, n_rows from quality.data_quality "
            f"where source_table = '{source_table}' and measure = '{measure}'",
        )
    )
