"""A file that is one JSON document, which has to be parsed whole."""

import json
from pathlib import Path
from typing import Any

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import check_gzip, is_gzip, open_bytes

MAX_DOCUMENT_BYTES = 100_000_000


def read_json(path: Path) -> Any:
    """Raises ValueError if the file is not JSON, or nests deeper than Python can recurse."""
    if is_gzip(path):
        check_gzip(path)
    refuse_large_document(path)
    try:
        with open_bytes(path) as file:
            return json.load(file)
    except RecursionError:
        raise ValueError("nests too deeply") from None


def refuse_large_document(path: Path) -> None:
    with open_bytes(path) as file:
        file.seek(MAX_DOCUMENT_BYTES)
        if file.read(1):
            raise ReindicateError(
                f"{path}: is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for a JSON "
                "document; save a table as JSON Lines, named .jsonl"
            )
