"""What may leave the private warehouse, and where it goes."""

from pydantic import Field

from reindicate.study.section import Section


class Postgres(Section):
    schema_name: str = Field(min_length=1, max_length=63)
    """The schema that receives this study's tables. It is created if absent."""
    url_variable: str = Field("REINDICATE_POSTGRES_URL", pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The name of the environment variable that holds the connection URL."""


class Publish(Section):
    min_cell_count: int = Field(11, ge=0, le=1_000_000_000)
    """Counts from 1 to below this are published as null. With 1, nothing is hidden or rounded."""
    round_to: int = Field(5, ge=1, le=1_000_000_000)
    """Every other count of people is published as a multiple of this."""
    postgres: Postgres | None = None
    """A PostgreSQL schema that receives every run, beside `results.duckdb`."""

    @property
    def limits(self) -> dict[str, int]:
        """The threshold and the rounding that are in force."""
        round_to = self.round_to if self.min_cell_count > 1 else 1
        return {"min_cell_count": self.min_cell_count, "round_to": round_to}
