"""What files say about drugs, before the drugs of different files are linked."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

# Statements of the other kinds identify a drug: name, synonym, id (the record's own) and xref (its
# claim about another vocabulary, which is often wrong).
PROPERTY_KINDS = ("target", "pathway", "category", "atc", "smiles", "approval")
# From the strongest claim of use down: where tables disagree, the earliest stands.
STATUSES = ("approved", "listed", "off_label", "contraindicated", "failed", "unconfirmed")
KNOWN_USE_STATUSES = ("approved", "listed", "off_label")

STATEMENTS = pl.Schema(dict.fromkeys(("source", "record", "kind", "value"), pl.String))
USES = pl.Schema(
    dict.fromkeys(("source", "record", "disease_name", "icd9", "icd10", "status"), pl.String)
    | {"disease_ids": pl.List(pl.String)}
)
FILES = pl.Schema(
    {"source": pl.String, "is_read": pl.Boolean, "n_rows": pl.Int64, "n_unused_rows": pl.Int64}
)


@dataclass(frozen=True)
class Facts:
    """A record is one drug as one source writes it."""

    statements: pl.DataFrame
    uses: pl.DataFrame
    files: pl.DataFrame
    """Rows are unused if they lack a drug, or a disease in a table of uses."""

    @classmethod
    def of_file(
        cls,
        source: str,
        statements: pl.DataFrame | None = None,
        uses: pl.DataFrame | None = None,
        n_rows: int = 0,
        n_unused_rows: int = 0,
    ) -> "Facts":
        """Without statements, the file is noted as passed over."""
        return cls(
            STATEMENTS.to_frame() if statements is None else statements.select(STATEMENTS.names()),
            USES.to_frame() if uses is None else uses,
            pl.DataFrame(
                [(source, statements is not None, n_rows, n_unused_rows)], FILES, orient="row"
            ),
        )

    @classmethod
    def concat(cls, parts: Iterable["Facts"]) -> "Facts":
        parts = list(parts)
        return cls(
            pl.concat([STATEMENTS.to_frame(), *(part.statements for part in parts)]),
            pl.concat([USES.to_frame(), *(part.uses for part in parts)]),
            pl.concat([FILES.to_frame(), *(part.files for part in parts)]),
        )
