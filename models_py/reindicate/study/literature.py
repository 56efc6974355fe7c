"""Ranking drugs from the literature."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from reindicate.study.section import Section


class DrugClass(Section):
    name: str = Field(min_length=1)
    """The class. Abstracts that use this name belong to its profile."""
    drugs: list[str] = Field(default=[])
    """Its members, beside those that the lexicon lists under the name."""


class Fetch(Section):
    email: str | None = None
    """An address at which NCBI can reach you. Put an API key in the variable NCBI_API_KEY."""
    max_abstracts: int = Field(default=1000, ge=1, le=9999)
    """The most relevant abstracts fetched for each name. PubMed gives at most 9,999."""
    folder: Path = Path("pubmed")
    """Where fetched abstracts are kept. Ranking reads them along with `documents`."""
    url: str = Field(default="https://eutils.ncbi.nlm.nih.gov/entrez/eutils", pattern=r"^https?://")
    """The address of the E-utilities, or of a mirror."""

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: str) -> str:
        if "@" in url:
            raise ValueError("remove the user and password: the study is published with its runs")
        return url


class Literature(Section):
    documents: list[Path] = Field(default=[])
    """Files or folders of abstracts: PubMed XML, JSON Lines, CSV or Parquet."""
    lexicons: list[Path] = Field(default=[])
    """UMLS, MeSH, DrugBank or CSV lexicons. Where two list a term, the earlier wins."""
    diseases: list[str] = Field(default=[])
    """Names or ids of the diseases to rank every drug for. Empty means the study's own."""
    drugs: list[str] = Field(default=[])
    """Names or ids of the drugs. Empty means the medicines among the lexicon's chemicals."""
    medicines_only: bool = True
    """False also ranks unapproved drugs, metabolites and whatever else `drug_tables` list."""
    classes: list[DrugClass] = Field(default=[])
    """Drug classes to rank, beside the ATC level 4 classes."""
    indications: list[Path] = Field(default=[])
    """Tables of known uses, beside `knowledge.indications`."""
    drug_tables: list[Path] = Field(default=[])
    """Tables of approvals and ATC codes, such as DrugBank's, beside `knowledge.drugs`."""
    ranker: Literal["combined", "text", "paper"] = "combined"
    """`paper` is symmetric KL alone; `text` adds concepts and direction; `combined` adds uses."""
    topics: list[Annotated[int, Field(ge=2, le=1000)]] = Field(
        default=[200], min_length=1, max_length=50
    )
    """The number of topics, or several from which held-out likelihood chooses."""
    iterations: int = Field(default=100, ge=1, le=100_000)
    """Passes of the topic model's sampler."""
    min_abstracts: int = Field(default=20, ge=1)
    """The fewest abstracts that a ranked drug or disease needs. The paper asks for 50."""
    max_abstracts: int = Field(default=500, ge=1)
    """The most abstracts sampled into one profile."""
    max_modelled_abstracts: int = Field(default=1_000_000, ge=100, le=10**9)
    """The most abstracts held in memory. The commonest drugs and diseases give theirs up first."""
    resamples: int = Field(default=10, ge=1, le=1000)
    """How often abstracts are drawn again, to see how often a drug is in the top 15."""
    z_threshold: float = Field(default=-1.5, le=0)
    """A candidate needs this z-score or a lower one."""
    validation: bool = False
    """Also run the paper's test on the known uses, which trains a second topic model."""
    map_min_abstracts: int = Field(default=5, ge=1)
    """The fewest abstracts that a drug on the map needs."""
    fetch: Fetch = Fetch()
    """How `reindicate literature fetch` asks PubMed."""

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        if self.min_abstracts > self.max_abstracts:
            raise ValueError("min_abstracts is above max_abstracts; lower it")
        if len({each.name.lower() for each in self.classes}) < len(self.classes):
            raise ValueError("two classes have the same name; rename one")
        return self
