"""What to simulate."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Layout = Literal["paper", "marketscan", "omop", "tuva", "synpuf"]
FileType = Literal["csv", "gz", "parquet", "duckdb"]


class Settings(BaseModel):
    """The same settings give the same population in every layout and file type."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    people: int = Field(30_000, ge=1, le=100_000_000)
    """people in the database"""
    drugs: int = Field(40, ge=4, le=2_000)
    """ingredients, in classes of four"""
    outcomes: int = Field(1, ge=1, le=100)
    """outcomes in the study"""
    negative_controls: int = Field(36, ge=0, le=36)
    """conditions that no drug affects, listed in study.yml"""
    rare_codes: int = Field(1_000, ge=1, le=5_000)
    """diagnoses that matter to nothing"""
    frequent_visitors: int = Field(0, ge=0, le=10_000)
    """people with thousands of visits"""
    disease_share: float = Field(1, gt=0, le=1)
    """share of people who have the disease; the rest have claims of every other kind"""
    seed: int = Field(0, ge=0, lt=2**32)
    """draws the people, and also how they are prescribed for and fall ill"""
    effects: bool = False
    """plant four helpful and four harmful drugs per outcome (hazard ratios 0.6 and 1.5)"""
    many_harms: bool = False
    """make three drugs in ten harmful (hazard ratio 1.5)"""
    class_effects: bool = False
    """plant a helpful and a harmful class (hazard ratios 0.6 and 1.5)"""
    synergy: bool = False
    """plant two drugs that halve the hazard only together"""
    lethal_drug: bool = False
    """plant a drug that leaves the outcomes alone and multiplies mortality by six"""
    hidden_confounder: bool = False
    """add an unrecorded trait that moves prescribing, outcomes and negative controls"""
    graded_effects: bool = False
    """per outcome, plant a benefit (0.6 to 0.8) in a tenth of drugs and a like harm in a tenth"""
    concentrated_effects: bool = False
    """put the graded effects in the drugs that healthy users most favour and most avoid"""
    effects_end: bool = False
    """end each effect when its drug is stopped, which half of its users do each year"""
    stops_when_worse: bool = False
    """with effects that end: let a flare or an admission make people stop some of the drugs"""
    clinical_record: bool = False
    """record procedures and a laboratory value, which prescribing and outcomes follow"""
    healthy_users: Literal["no", "same", "opposite", "unrelated"] = "no"
    """add unrecorded health seeking, which moves negative controls as it does outcomes or not"""
    late_coding: bool = False
    """code outcomes a mean of six months after their onset, while symptoms sway prescribing"""
    recurring_code: bool = False
    """let prescribing and outcomes follow how often one code recurs"""
    rare_outcomes: bool = False
    """give outcomes a risk of 2%, and negative controls one of 0.1 to 3%"""
    unequal_use: bool = False
    """make each drug's use fall with its rank, as in real claims"""
    universal_disease: bool = False
    """give everyone the disease's code on their first day of enrolment"""
    format: Layout = "paper"
    """layout of the claims; paper is the trial-emulation paper's MarketScan extract"""
    file_type: FileType = "csv"
    """gz is gzipped CSV; duckdb is for omop only"""

    @model_validator(mode="after")
    def _can_be_simulated(self) -> Self:
        if self.file_type == "duckdb" and self.format != "omop":
            raise ValueError("only OMOP comes as a DuckDB database; choose the format omop")
        if self.frequent_visitors > self.people:
            raise ValueError("there are more frequent visitors than people; ask for fewer")
        if self.concentrated_effects and (self.healthy_users == "no" or not self.graded_effects):
            raise ValueError("concentrated effects need both graded effects and healthy users")
        if self.universal_disease and self.disease_share < 1:
            raise ValueError("a universal disease is everyone's; leave out --disease-share")
        if self.stops_when_worse and not self.effects_end:
            raise ValueError("stopping when worse needs effects that end; add --effects-end")
        return self

    @property
    def prescribing_rate(self) -> float:
        """Few drugs are prescribed less often, or people would soon have taken them all."""
        return min(1.0, self.drugs / 24)

    @property
    def records_death(self) -> bool:
        """In MarketScan, a death looks like any other end of enrolment."""
        return self.format not in ("paper", "marketscan")
