"""A file that is one JSON document, which has to be parsed whole."""

import json
from pathlib import Path
from typing import Any

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import check_gzip, is_gzip, open_bytes

MAX_DOCUMENT_BYTES = 100 << 20


def read_json(path: Path) -> Any:
    """Raises ValueError if the file is not JSON, or nests deeper than Python can recurse."""
    if is_gzip(path):
        check_gzip(path)
    with open_bytes(path) as file:
        content = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise ReindicateError(f"{path}: is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB")
    try:
        return json.loads(content)
    except RecursionError:
        raise ValueError("nests too deeply") from None
