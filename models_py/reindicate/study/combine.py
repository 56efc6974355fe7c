"""Which databases' results Prefect's `combine` pools."""

from pathlib import Path

from pydantic import Field

from reindicate.study.section import Section


class Combine(Section):
    results: list[Path] = Field(default=[])
    """The `results.duckdb` of each database, this study's own among them."""
