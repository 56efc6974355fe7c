"""Short digests that change whenever what they stand for does."""

import hashlib
import json
from pathlib import Path
from typing import Any


def fingerprint(*values: Any) -> str:
    """A value that JSON cannot hold, such as a path or a date, stands as its `repr`."""
    described = json.dumps(values, sort_keys=True, default=repr)
    return hashlib.sha256(described.encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_fingerprint(root: Path, *patterns: str) -> str:
    """The names and contents of the files under `root` that match a pattern."""
    return fingerprint(
        {
            path.relative_to(root).as_posix(): file_digest(path)
            for pattern in patterns
            for path in root.glob(pattern)
        }
    )
