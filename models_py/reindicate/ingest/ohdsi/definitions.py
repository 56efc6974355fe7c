"""An ATLAS cohort definition: its concepts, and how far it looks past a cohort's start."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reindicate.errors import ReindicateError
from reindicate.ingest.files import read_json

Json = dict[str, Any]

# What a criterion may ask about a record that is known only once the record has ended.
ASKS_ABOUT_THE_END = (
    "OccurrenceEndDate",
    "VisitLength",
    "VisitDetailEndDate",
    "VisitDetailLength",
    "EraEndDate",
    "EraLength",
    "OccurrenceCount",
    "GapDays",
    "AgeAtEnd",
    "PeriodEndDate",
    "PeriodLength",
    "EpisodeEndDate",
    "EndDate",
    "StopReason",
    "DischargedTo",
    "DischargedToCS",
)


@dataclass(frozen=True)
class Definition:
    path: Path
    expression: Json

    @classmethod
    def read(cls, path: Path) -> "Definition":
        if not path.is_file():
            raise ReindicateError(f"{path}: no such file; correct `atlas` in study.yml")
        try:
            expression = read_json(path)
            # WebAPI wraps the definition, and older versions do so as text.
            expression = expression.get("expression", expression)
            definition = cls(
                path, json.loads(expression) if isinstance(expression, str) else expression
            )
            definition.concept_ids()
            if definition.entry_criteria():
                return definition
        except (ValueError, LookupError, AttributeError, TypeError):
            pass
        raise ReindicateError(
            f"{path}: is not an ATLAS cohort definition; save the JSON of its Export tab. "
            "A concept set goes under `file`"
        )

    def entry_criteria(self) -> list[tuple[str, Json]]:
        """Each kind of record that can start the cohort, and what is asked of it."""
        listed = self.expression["PrimaryCriteria"]["CriteriaList"]
        return [(domain, criterion) for each in listed for domain, criterion in each.items()]

    def concept_ids(self, set_id: int | None = None) -> set[int]:
        """Those that all concept sets name, or that one of them includes."""
        return {
            int(item["concept"]["CONCEPT_ID"])
            for concept_set in self.expression.get("ConceptSets") or []
            for item in concept_set["expression"].get("items") or []
            if set_id is None or (concept_set["id"] == set_id and not item.get("isExcluded"))
        }

    def days_ahead(self) -> int:
        """By this many days after a start, all that decided it has happened."""
        try:
            days, reason = max(self._horizons(), key=lambda horizon: horizon[0])
        except (ValueError, LookupError, AttributeError, TypeError):
            raise ReindicateError(f"{self.path}: has a malformed window; export it again") from None
        if days == math.inf:
            raise ReindicateError(
                f"{self.path}: {reason}, so it cannot decide the disease, eligibility or a "
                "covariate without looking ahead; limit that to a number of days"
            )
        return int(days)

    def _horizons(self) -> Iterator[tuple[float, str]]:
        primary, further = (
            self.expression["PrimaryCriteria"],
            self.expression.get("AdditionalCriteria"),
        )
        limits = [primary.get("PrimaryCriteriaLimit"), self.expression.get("ExpressionLimit")]
        # Circe applies this limit only where there are further criteria.
        limits += [self.expression.get("QualifiedLimit")] if further else []
        if any(str((limit or {}).get("Type")).lower() == "last" for limit in limits):
            yield math.inf, "it keeps each person's latest event"
        yield max(int((primary.get("ObservationWindow") or {}).get("PostDays") or 0), 0), ""
        for _, criterion in self.entry_criteria():
            yield from _criterion_horizons(criterion, 0)
        rules = [rule.get("expression") for rule in self.expression.get("InclusionRules") or []]
        for group in [further, *rules]:
            yield from _group_horizons(group, 0)


def _criterion_horizons(criterion: Json, day: float) -> Iterator[tuple[float, str]]:
    """`day` is the latest on which the record may start, counted from the cohort's start."""
    for key in ASKS_ABOUT_THE_END:
        if criterion.get(key):
            yield math.inf, f"its {key} is known only when a record has ended"
    # A start that is moved back was recorded later than it says.
    day -= min(int((criterion.get("DateAdjustment") or {}).get("StartOffset") or 0), 0)
    yield day, "one of its windows has no last day"
    yield from _group_horizons(criterion.get("CorrelatedCriteria"), day)


def _group_horizons(group: Json | None, day: float) -> Iterator[tuple[float, str]]:
    if not group:
        return
    for demographic in group.get("DemographicCriteriaList") or []:
        yield from _criterion_horizons(demographic, day)
    for correlated in group.get("CriteriaList") or []:
        windows = [correlated[key] for key in ("StartWindow", "EndWindow") if correlated.get(key)]
        if any(window.get("UseIndexEnd") for window in windows):
            yield math.inf, "one of its windows is counted from the end of an event"
        # A record starts no later than it ends, and whether it ends in a window is known at the
        # window's last day, or at its first if it has no last.
        bounds = [_day(window[side]) for window in windows for side in ("Start", "End")]
        yield day + max(filter(math.isfinite, bounds), default=0), ""
        latest_start = day + min(bounds[1::2], default=math.inf)
        for criterion in correlated["Criteria"].values():
            yield from _criterion_horizons(criterion, latest_start)
    for inner in group.get("Groups") or []:
        yield from _group_horizons(inner, day)


def _day(bound: Json) -> float:
    days = math.inf if bound.get("Days") is None else float(bound["Days"])
    return -days if int(bound["Coeff"]) < 0 else days
