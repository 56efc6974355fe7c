"""How effects are estimated."""

from typing import Annotated, Literal

from pydantic import Field

from reindicate.study.code_sets import ExcludedCovariate
from reindicate.study.protocol_registry import Estimand
from reindicate.study.section import Section

PropensityModel = Literal["lstm", "logistic", "lstm_per_drug"]


class Analysis(Section):
    propensity: list[PropensityModel] = Field(default=["lstm"], min_length=1)
    """Propensity models. The first is the primary analysis."""
    estimand: Estimand = "att"
    """Whose effect is estimated. The `liu2021` protocol always uses `ate`."""
    exclude_covariates: list[ExcludedCovariate] = Field(default=[])
    """Codes, drugs and tests that are left out of the automatic covariates, in any setting."""
    fdr: float = Field(0.05, gt=0, lt=1)
    """The false discovery rate that candidates are held to."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The same seed gives the same numbers."""
    age_bands: list[Annotated[int, Field(ge=1, le=200)]] = Field(default=[65])
    """Ages at which a new subgroup starts."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the network trains. `auto` takes a GPU when there is one."""
    max_training_people: int = Field(100_000, ge=100)
    """People that each fold's network trains on at most. Everyone is scored."""
