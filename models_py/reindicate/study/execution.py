"""Where the work runs."""

import re
from typing import Any

from pydantic import Field, field_validator, model_validator

from reindicate.study.section import Section

SCHEDULER_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


class Execution(Section):
    dask: int | str | None = None
    """A Dask scheduler's address, such as `tls://head:8786`, or a number of local workers to
    start, at most one per core. Without it, all work is done in one process."""
    wait_seconds: int = Field(300, ge=1)
    """Under Dask, how long to wait while the cluster has no worker."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_shards(cls, values: Any) -> Any:
        if isinstance(values, dict) and "shards" in values:
            raise ValueError(
                "`shards` is no longer a setting, since cohorts are built in one DuckDB; delete "
                "that line (source.memory_limit_gb limits the build's memory)"
            )
        return values

    @field_validator("dask", mode="before")
    @classmethod
    def _workers_or_address(cls, value: Any) -> int | str | None:
        if value is None:
            return None
        text = str(value).strip()
        if text.isdecimal() and int(text) > 0:
            return int(text)
        address = SCHEDULER_ADDRESS.fullmatch(text)
        if address and 0 < int(address["port"]) < 2**16:
            return text
        raise ValueError(
            "give a number of local workers, from 1, or a scheduler's address such as "
            "tcp://head:8786"
        )
