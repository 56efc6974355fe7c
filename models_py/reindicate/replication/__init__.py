"""Combine the published screens of several databases. No patient's row is needed."""

from reindicate.replication.databases import read_databases, strictest_fdr
from reindicate.replication.matching import match_drugs
from reindicate.replication.pooling import pool_estimates
from reindicate.replication.writing import write_combined

__all__ = ["match_drugs", "pool_estimates", "read_databases", "strictest_fdr", "write_combined"]
