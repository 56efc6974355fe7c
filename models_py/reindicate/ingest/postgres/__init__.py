"""OMOP in PostgreSQL as a source. It is only read, and only for the disease's people."""

from reindicate.ingest.postgres.people import people_with_disease
from reindicate.ingest.postgres.server import opened

__all__ = ["opened", "people_with_disease"]
