"""Cohorts that OHDSI's users already have: a cohort table, or an ATLAS definition run by Circe."""

from reindicate.ingest.ohdsi.entries import ENTRIES, load_cohorts
from reindicate.ingest.ohdsi.tables import FileTables

__all__ = ["ENTRIES", "FileTables", "load_cohorts"]
