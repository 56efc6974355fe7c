"""A run's two artifacts. Prefect lists artifacts in no order, so all results share one page."""

import re
from typing import TYPE_CHECKING, Any
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate
from prefect.runtime import flow_run

from reindicate_flows.terminal import cell_text

if TYPE_CHECKING:
    import polars as pl


class Artifact:
    def __init__(self, key: str, kind: str) -> None:
        self._identity = ArtifactCreate(key=key, type=kind, flow_run_id=flow_run.id)
        self._id: UUID | None = None

    def set(self, data: Any, description: str) -> None:
        contents = {"data": data, "description": escaped(description)}
        with get_client(sync_client=True) as client:
            if self._id:
                client.update_artifact(self._id, ArtifactUpdate(**contents))
            else:
                self._id = client.create_artifact(self._identity.model_copy(update=contents)).id


def escaped(value: Any) -> str:
    """Users' text stays text in Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", cell_text(value).strip())


def markdown_table(table: "pl.DataFrame") -> str:
    headings = [name.replace("_", " ") for name in table.columns]
    # A single letter, such as q, is a symbol.
    headings = [name[0].upper() + name[1:] if len(name) > 1 else name for name in headings]
    rows = [map(escaped, headings), ["---"] * table.width]
    rows += [map(escaped, row) for row in table.iter_rows()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
