"""Event definitions: the disease, outcomes, eligibility, covariates and negative controls."""

import tomllib
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reindicate.study.criteria import MAX_DAYS, RECORD_KEYS, Criterion, DrugTerm

GIVE_RECORDS = f"give {', '.join(RECORD_KEYS)} or any_of"
ALL = "all"
DEFAULT_MIN_EVENTS = 100


class CodeSet(Criterion):
    name: str = Field(min_length=1)
    """What results call it."""
    any_of: list[Criterion] = Field(default=[])
    """Further ways in which the event can occur. The setting, position and min_claims beside
    `any_of` apply to each of them too, unless it has a min_claims of its own."""

    @property
    def criteria(self) -> list[Criterion]:
        return [criterion for criterion in (self, *self.any_of) if criterion.names_records]

    @property
    def is_everyone(self) -> bool:
        return False

    @model_validator(mode="after")
    def _needs_codes(self) -> Self:
        if not all(criterion.names_records for criterion in self.any_of):
            raise ValueError(f"{self.name!r} has an entry of any_of with no codes; remove it")
        for each in self.criteria:
            is_narrowed = {self.setting, self.position, each.setting, each.position} != {"any"}
            if (each.atlas or each.cohort) and is_narrowed:
                raise ValueError(
                    f"{self.name!r}: setting and position cannot narrow a cohort; "
                    "put them into its definition"
                )
        if not (self.criteria or self.is_everyone):
            other = ", or write `disease: everyone`" if isinstance(self, Disease) else ""
            raise ValueError(f"{self.name!r} has no codes; {GIVE_RECORDS}{other}")
        return self


class Disease(CodeSet):
    """A code set, or the name `everyone` with no codes."""

    @property
    def is_everyone(self) -> bool:
        return self.name.lower() == "everyone" and not self.criteria


def _name_alone(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


DiseaseOrEveryone = Annotated[Disease, BeforeValidator(_name_alone)]


class EligibilityRule(CodeSet):
    window: list[Annotated[int, Field(ge=-MAX_DAYS)]] | None = Field(
        None, min_length=2, max_length=2
    )
    """The first and last day on which it counts, from the index date, such as `[-180, -1]`. By
    default, all history through the index day."""

    @model_validator(mode="after")
    def _window_is_in_the_past(self) -> Self:
        if self.window and self.window[0] > self.window[1]:
            raise ValueError(f"the window of {self.name!r} runs backwards; swap its days")
        if self.window and self.window[1] > 0:
            raise ValueError(
                f"the window of {self.name!r} ends after the index date, and the future must not "
                "decide who is in a trial; count days before it as negative, as in [-180, -1]"
            )
        return self


class ExcludedCovariate(CodeSet):
    name: str = Field("left out", min_length=1)
    """What results call it."""


class Endpoint(CodeSet):
    prior: Literal["exclude", "allow"] = "exclude"
    """Whether people who had it by the index date stay in its trials, to count their next."""
    lag_days: int = Field(0, ge=0)
    """Someone whose event falls within this many days of the index date is left out."""


class Outcome(Endpoint):
    acute: bool = False
    """Whether an early effect is expected, so that one which fades later casts no doubt on it."""
    min_events: int = Field(DEFAULT_MIN_EVENTS, ge=1, le=10**9)
    """`all` only: the people who must have a diagnosis group's event during follow-up."""

    @property
    def is_all(self) -> bool:
        """Whether it stands for every diagnosis group, each defined by its other keys."""
        return self.name.lower() == ALL and not super().criteria

    @property
    def criteria(self) -> list[Criterion]:
        return [self] if self.is_all else super().criteria

    @model_validator(mode="after")
    def _min_events_chooses_groups(self) -> Self:
        if self.min_events != DEFAULT_MIN_EVENTS and not self.is_all:
            raise ValueError(f"{self.name!r}: min_events applies only to `all`; remove it")
        return self


def _all_alone(value: Any) -> Any:
    return {"name": ALL} if isinstance(value, str) and value.strip().lower() == ALL else value


OutcomeOrAll = Annotated[Outcome, BeforeValidator(_all_alone)]


class NegativeControl(Endpoint):
    except_drugs: list[DrugTerm] = Field(default=[])
    """Drugs (names, ids or ATC codes) that may truly affect it, whose trials do not use it."""


BUILT_IN_CONTROLS = [
    NegativeControl(name=name, **codes)
    for name, codes in tomllib.loads(
        files("reindicate.study").joinpath("negative_controls.toml").read_text("utf-8")
    ).items()
]
