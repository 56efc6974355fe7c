"""A delivery's files, loaded into typed `raw` tables. Only changed files are read again."""

from reindicate.ingest.loading import load_raw_tables

__all__ = ["load_raw_tables"]
