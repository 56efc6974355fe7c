"""The one model of study.yml, shared by the command line, dbt and Prefect."""

from collections import Counter
from typing import ClassVar, Self

from pydantic import Field, model_validator

from reindicate.errors import ReindicateError
from reindicate.study.analysis import Analysis
from reindicate.study.code_sets import (
    BUILT_IN_CONTROLS,
    CodeSet,
    DiseaseOrEveryone,
    NegativeControl,
    OutcomeOrAll,
)
from reindicate.study.combine import Combine
from reindicate.study.execution import Execution
from reindicate.study.knowledge import Knowledge
from reindicate.study.literature import Literature
from reindicate.study.offlabel import OffLabel
from reindicate.study.protocol import Candidates, Comparator, Design, Eligibility
from reindicate.study.protocol_registry import PROTOCOLS, Estimand, Protocol
from reindicate.study.publish import Publish
from reindicate.study.section import Section
from reindicate.study.source import Source


class Study(Section):
    opens_holdout: ClassVar[bool] = False

    name: str
    """The study's name in results and the report."""
    source: Source | None = None
    """The claims to read."""
    disease: DiseaseOrEveryone | None = None
    """The disease whose patients are studied, or `everyone` for a prevention study."""
    outcomes: list[OutcomeOrAll] = Field(default=[])
    """Events that a helpful drug makes rarer, or `all` for every diagnosis group with enough
    events."""
    eligibility: Eligibility = Eligibility()
    """Further rules on who may enter a trial."""
    covariates: list[CodeSet] = Field(default=[])
    """Conditions always adjusted for, beside the automatic covariates."""
    negative_controls: list[NegativeControl] = Field(default=BUILT_IN_CONTROLS)
    """Conditions that no drug should affect, which measure the remaining bias. By default, the
    built-in ones that share no code with the disease, outcomes or exclusions; `[]` for none."""
    candidates: Candidates = Candidates()
    """Which drugs are tried."""
    comparator: Comparator = Comparator()
    """What they are compared with."""
    design: Design = Design()
    """The protocol and its time windows."""
    analysis: Analysis = Analysis()
    """How effects are estimated."""
    publish: Publish = Publish()
    """What leaves the private warehouse."""
    knowledge: Knowledge = Knowledge()
    """Known indications, targets and structures of drugs."""
    literature: Literature | None = None
    """Abstracts and lexicons for `reindicate literature`."""
    offlabel: OffLabel | None = None
    """Notes and known uses for `reindicate offlabel`."""
    combine: Combine = Combine()
    """Other databases' results, for Prefect's `combine`."""
    execution: Execution = Execution()
    """Where the work runs."""

    @model_validator(mode="after")
    def _built_in_controls_give_way(self) -> Self:
        """To an outcome of the same name, and to a protocol that has no use for controls."""
        taken = {outcome.name for outcome in self.outcomes}
        self.negative_controls[:] = [
            control
            for control in self.negative_controls
            if control not in BUILT_IN_CONTROLS
            or not (control.name in taken or self.protocol.redraws_comparators)
        ]
        return self

    @model_validator(mode="after")
    def _outcomes_are_distinct_and_observable(self) -> Self:
        names = Counter(code_set.name for code_set in [*self.outcomes, *self.negative_controls])
        for name, count in names.items():
            if count > 1:
                raise ValueError(f"{count} outcomes or controls are named {name!r}; rename one")
        for outcome in [*self.outcomes, *self.negative_controls]:
            if outcome.lag_days >= self.design.follow_up_days:
                raise ValueError(
                    f"outcome {outcome.name!r} can never occur; "
                    "set its lag_days below design.follow_up_days"
                )
        return self

    @model_validator(mode="after")
    def _all_outcomes_can_be_screened(self) -> Self:
        if self.has_all_outcomes and len(self.outcomes) > 1:
            raise ValueError(
                "outcomes: `all` stands alone; name the others in a study of their own"
            )
        if self.has_all_outcomes and self.design.protocol != "new_user":
            raise ValueError(
                f"outcomes: `all` needs the protocol new_user, not {self.design.protocol}; "
                "name the outcomes, or remove design.protocol"
            )
        return self

    @property
    def has_all_outcomes(self) -> bool:
        return any(outcome.is_all for outcome in self.outcomes)

    @property
    def database(self) -> str:
        return (self.source and self.source.name) or self.name

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.design.protocol]

    @property
    def estimand(self) -> Estimand:
        return self.protocol.estimand or self.analysis.estimand

    def require(self, *sections: str, command: str) -> None:
        """Stop unless the sections that a command needs are filled in."""
        missing = [section for section in sections if not getattr(self, section)]
        if missing:
            *others, last = map(repr, missing)
            needed = f"sections {', '.join(others)} and {last}" if others else f"section {last}"
            raise ReindicateError(
                f"study.yml: `{command}` needs the {needed}; "
                f"add {'them' if others else 'it'}, "
                "or run `reindicate init` for a commented example"
            )
