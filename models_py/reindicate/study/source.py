"""Where the claims are, and how they are read."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from reindicate.study.section import Section

STAGING = Path(__file__).parents[1] / "dbt_project" / "models" / "staging"
FORMATS = tuple(sorted(adapter.parent.name for adapter in STAGING.glob("*/stg_*__claims.sql")))

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[FORMATS]

AtcCode = Annotated[
    str, StringConstraints(to_upper=True, pattern=r"(?i)^[A-Z]\d\d[A-Z]{2}(\d\d)?$")
]


class Source(Section):
    name: str | None = None
    """What results call this database. By default, the study's name."""
    format: Format = "marketscan"
    """The layout of the delivery. `custom` is read by staging models in the study's `models`."""
    path: Path = Path("claims")
    """The folder of claims files, or a DuckDB database."""
    url_variable: str | None = None
    """For OMOP in PostgreSQL, instead of `path`: the name of the environment variable that holds
    `postgresql://user:password@host/database`."""
    cdm_schema: str = Field("public", min_length=1)
    """The server's schema that holds the CDM."""
    vocabulary_schema: str | None = None
    """The server's schema that holds the vocabulary. By default, `cdm_schema`."""
    vocabulary: Path | None = None
    """An Athena export, RxNorm's RRF release or crosswalk files. Defaults to `vocabulary`; an
    OMOP source may bring its own."""
    date_format: str | None = None
    """How dates are spelled where they are not ISO, month first, YYYYMMDD or SAS: a `strptime`
    pattern such as `"%d/%m/%Y"`, or `sas` or `excel` for day numbers."""
    max_gap_days: int = Field(32, ge=0, le=3650)
    """Gaps in enrolment up to this long are bridged. Longer ones split observation."""
    data_from: date | None = None
    """The first day on which the data hold both pharmacy and medical claims. Enrolment before it
    does not count. Found from the claims unless it is given."""
    data_to: date | None = None
    """The last such day."""
    death_grace_days: int = Field(60, ge=0, le=3650)
    """A death up to this many days after a person's observation ends still counts."""
    require_mental_health_claims: bool | None = None
    """Whether MarketScan enrolment counts only while mental-health claims are captured. By default
    it does if the disease, an outcome or an exclusion has mental-health codes."""
    count_reported_drugs: bool = False
    """Whether a drug that the patient only reported (OMOP) can be a start. It is earlier use, and a
    covariate, either way."""
    count_preliminary_diagnoses: bool = False
    """Whether diagnoses marked as preliminary (OMOP) count."""
    drug_classes: dict[str, AtcCode] = Field(default={})
    """The ATC class (level 4 or 5) of an ingredient, by name or id, where the rule picks badly."""
    memory_limit_gb: float | None = Field(None, ge=0.25)
    """Memory that building cohorts may use: 6, or less on a small machine. Beyond it, work spills
    to the study's folder."""

    @model_validator(mode="before")
    @classmethod
    def _a_server_holds_omop(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not values.get("url_variable"):
            return values
        # The study's settings are published, so they must hold no password.
        if not str(values["url_variable"]).strip().isidentifier():
            raise ValueError("url_variable: give the name of an environment variable, not the URL")
        return {"format": "omop"} | values

    @model_validator(mode="after")
    def _is_a_folder_or_a_server(self) -> Self:
        if self.url_variable and (self.format != "omop" or self.path != Path("claims")):
            raise ValueError(
                "url_variable reads OMOP from a server; remove path, and set format: omop"
            )
        if not self.url_variable and (self.cdm_schema != "public" or self.vocabulary_schema):
            raise ValueError("the schemas would be ignored; set url_variable, or remove them")
        return self

    @model_validator(mode="after")
    def _window_runs_forwards(self) -> Self:
        if self.data_from and self.data_to and self.data_from > self.data_to:
            raise ValueError("data_from is after data_to; swap them")
        return self

    @field_validator("date_format")
    @classmethod
    def _is_a_whole_date(cls, pattern: str | None) -> str | None:
        if pattern is None or pattern.lower() in ("sas", "excel"):
            return pattern and pattern.lower()
        if "%" not in pattern:
            spelled = {"YYYY": "%Y", "YY": "%y", "MMM": "%b", "MM": "%m", "DD": "%d"}
            pattern = pattern.upper()
            for letters, directive in spelled.items():
                pattern = pattern.replace(letters, directive)
        directives = {part[:1] for part in pattern.replace("%-", "%").split("%")[1:]}
        parts = [{"d"}, {"m", "b", "B"}, {"Y", "y"}]
        if not all(directives & part for part in parts) or directives - set("dmbBYyHIMSpf"):
            raise ValueError('give a day, month and year, as in "%d/%m/%Y", or sas or excel')
        return pattern
