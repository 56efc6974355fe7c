"""Combine the published screens of several databases. No patient's row is needed."""

from reindicate.replication.databases import Database, code_differences, read_databases
from reindicate.replication.matching import match_drugs
from reindicate.replication.pooling import pool_estimates
from reindicate.replication.writing import write_combined

__all__ = [
    "Database",
    "code_differences",
    "match_drugs",
    "pool_estimates",
    "read_databases",
    "write_combined",
]
