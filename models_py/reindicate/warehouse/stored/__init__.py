"""The tables that Python fills and dbt only reads, as the dbt YAML declares them."""

from reindicate.warehouse.stored.frames import frame_schema, result_frame
from reindicate.warehouse.stored.schema import DRUG_KEY, TRIAL_KEY, tables_about_drugs
from reindicate.warehouse.stored.tables import create_stored_tables

__all__ = [
    "DRUG_KEY",
    "TRIAL_KEY",
    "create_stored_tables",
    "frame_schema",
    "result_frame",
    "tables_about_drugs",
]
