"""Tables as users save them: CSV and its relatives, gzip, Parquet, JSON Lines and SAS."""

from reindicate.ingest.files.json_documents import read_json
from reindicate.ingest.files.tables import column_names, read_table, read_table_batches

__all__ = ["column_names", "read_json", "read_table", "read_table_batches"]
