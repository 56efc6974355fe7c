"""Who is in each trial: eligibility, candidate drugs, comparators and the design."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, field_validator, model_validator

from reindicate.study.code_sets import EligibilityRule
from reindicate.study.criteria import MAX_DAYS, DrugTerm
from reindicate.study.protocol_registry import PROTOCOLS
from reindicate.study.section import Section

T = TypeVar("T")
_PLUS = re.compile(r"(?<=\S)\s*\+\s*(?=\w)")


def _once_each(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


def combination_parts(term: str) -> list[str]:
    """`a + b` names a combination; any other term comes back alone."""
    return _PLUS.split(term)


class Eligibility(Section):
    min_age: int | None = Field(None, ge=0, le=200)
    """Youngest age in the index year."""
    max_age: int | None = Field(None, ge=0, le=200)
    """Oldest age in the index year."""
    sex: Literal["female", "male"] | None = None
    """The only sex that is studied."""
    index_from: date | None = None
    """Earliest index date."""
    index_to: date | None = None
    """Latest index date."""
    require: list[EligibilityRule] = Field(default=[])
    """Events that a person must each have had, within their `window`."""
    exclude_conditions: list[EligibilityRule] = Field(default=[])
    """Events that exclude a person, within their `window`."""
    exclude_drugs: list[DrugTerm] = Field(default=[])
    """Drugs (names, ids or ATC codes) that exclude a person when filled on or before it."""

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        if self.max_age is not None and (self.min_age or 0) > self.max_age:
            raise ValueError("min_age is above max_age, so nobody is eligible; swap them")
        if self.index_from and self.index_to and self.index_from > self.index_to:
            raise ValueError("index_from is after index_to, so nobody is eligible; swap them")
        return self


class Candidates(Section):
    levels: Annotated[
        list[Literal["ingredient", "class", "combination", "group"]], AfterValidator(_once_each)
    ] = Field(default=["ingredient"], min_length=1)
    """What is tried: single ingredients, ATC level 4 classes, two-drug combinations. Groups are
    tried at any level, and `[group]` tries them alone."""
    groups: dict[DrugTerm, Annotated[list[DrugTerm], Field(min_length=1)]] = Field(default={})
    """Lists of drugs (names, ids or ATC codes), each tried as one drug. A group's name can stand
    wherever a drug is named."""
    only: list[DrugTerm] = Field(default=[])
    """Names, ids, ATC codes or pairs (`a + b`) to try. Empty means every drug with enough users."""
    min_users: int = Field(500, ge=1, le=10**9)
    """Eligible new users that a drug needs."""
    max_combinations: int = Field(50, ge=1, le=10_000)
    """How many of the commonest two-drug combinations are tried."""

    def group_named(self, term: str) -> str | None:
        return next((name for name in self.groups if name.lower() == term.lower()), None)

    def drugs_in(self, terms: list[str]) -> list[str]:
        """Replace each group's name with its drugs."""
        groups = {name.lower(): drugs for name, drugs in self.groups.items()}
        return _once_each([drug for term in terms for drug in groups.get(term.lower(), [term])])

    @field_validator("groups", mode="before")
    @classmethod
    def _lone_drug_is_a_list(cls, groups: Any) -> Any:
        if not isinstance(groups, dict):
            return groups
        return {name: [each] if isinstance(each, str) else each for name, each in groups.items()}

    @model_validator(mode="after")
    def _groups_can_be_told_apart(self) -> Self:
        if len({name.lower() for name in self.groups}) < len(self.groups):
            raise ValueError("groups: two names differ only in letter case; rename one")
        if self.levels == ["group"] and not self.groups:
            raise ValueError("levels has only `group`, but there are no groups; list them")
        return self

    @model_validator(mode="after")
    def _pairs_can_be_tried(self) -> Self:
        for term in [term for term in self.only if not self.group_named(term)]:
            n_drugs = len(parts := combination_parts(term))
            if any(map(self.group_named, parts)):
                raise ValueError(f"only: {term!r} has a group; a combination is of two ingredients")
            if n_drugs > 2:
                raise ValueError(f"only: {term!r} has {n_drugs} drugs; a combination has two")
            if n_drugs == 2 and "combination" not in self.levels:
                raise ValueError(f"only: {term!r} is a combination; add `combination` to levels")
        return self


class Comparator(Section):
    strategies: Annotated[
        list[Literal["pooled", "same_class", "named"]], AfterValidator(_once_each)
    ] = Field(default=["pooled"], min_length=1)
    """What each drug is compared with. The first is the primary analysis."""
    drugs: list[DrugTerm] = Field(default=[])
    """The comparators (names, ids or ATC codes) of the `named` strategy."""
    exclude: list[DrugTerm] = Field(default=[])
    """Drugs (names, ids or ATC codes) never used as comparators."""
    atc_level: int = Field(2, ge=1, le=4)
    """The ATC level that `same_class` comparators share with the drug."""
    max_per_user: int = Field(10, ge=1, le=10**6)
    """Comparators are sampled down to about this many per user, and never below 10,000."""

    @model_validator(mode="after")
    def _named_goes_with_drugs(self) -> Self:
        if "named" in self.strategies and not self.drugs:
            raise ValueError("the `named` strategy has no comparators; list them under `drugs`")
        if self.drugs and "strategies" not in self.model_fields_set:
            raise ValueError("`drugs` would be ignored; add `strategies: [named]`, or remove it")
        return self


class Design(Section):
    protocol: Literal[tuple(PROTOCOLS)] = "new_user"  # type: ignore[valid-type]
    """`liu2021` reproduces the paper, whose cohort rules look into the future."""
    baseline_days: int = Field(365, ge=0, le=MAX_DAYS)
    """Continuous enrolment needed before the index date."""
    washout_days: int | None = Field(None, ge=1, le=MAX_DAYS)
    """A fill is a start after this many enrolled days without any supply of the drug. By default
    only a person's first ever fill is."""
    follow_up: Literal["intention_to_treat", "on_treatment"] = "intention_to_treat"
    """`on_treatment` also ends follow-up when a person stops their own arm's drugs, or starts the
    other arm's."""
    follow_up_days: int = Field(730, ge=1, le=MAX_DAYS)
    """The horizon at which risks are compared."""
    challenge_lag_days: int = Field(90, ge=1, le=MAX_DAYS)
    """Every hit is estimated again with outcomes in this many first days left out."""
    gap_days: int = Field(30, ge=1, le=MAX_DAYS)
    """A drug counts as stopped once this many days pass from the end of a supply without a fill."""
    holdout: float = Field(0, ge=0, le=0.9)
    """The share of people kept out of every screen, for `reindicate confirm`."""
    persistence_days: int = Field(30, ge=0, le=MAX_DAYS)
    """`liu2021` only: the least number of days from a user's first fill to their last."""
    redraws: int = Field(50, ge=2, le=10_000)
    """`liu2021` only: how many times the comparator drugs are drawn."""

    @model_validator(mode="after")
    def _washout_is_a_break(self) -> Self:
        if self.washout_days and self.washout_days < self.gap_days:
            raise ValueError(
                "washout_days is below gap_days, so someone could start a drug that they have not "
                "stopped; raise it, or lower gap_days"
            )
        if self.washout_days and PROTOCOLS[self.protocol].looks_ahead:
            raise ValueError(f"{self.protocol} studies first ever fills; remove washout_days")
        return self

    @property
    def is_on_treatment(self) -> bool:
        return self.follow_up == "on_treatment"
