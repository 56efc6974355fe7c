"""What the trained models say about every index date. Patient level, so kept private."""

from dataclasses import dataclass, field, fields
from enum import IntEnum
from pathlib import Path

import numpy as np

from reindicate.estimators.arrays import Array


class Endpoint(IntEnum):
    """Rows of `log_hazards` that follow the study's outcomes, counted from the end."""

    DEATH = -3
    DISENROLMENT = -2
    STOPPING = -1


def _nothing() -> Array:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class ModelScores:
    """A model that lacks a part has an empty array for it."""

    log_hazards: Array
    """Endpoints by index dates."""
    member_logits: Array = field(default_factory=_nothing)
    summaries: Array = field(default_factory=_nothing)
    """Index dates by columns that every trial adjusts for: prescribing axes, risk factor pairs."""
    risk_factors: Array = field(default_factory=_nothing)
    attention_share: Array = field(default_factory=_nothing)
    attention_people: Array = field(default_factory=_nothing)


@dataclass(frozen=True)
class Scores:
    models: dict[str, ModelScores]

    def save(self, path: Path) -> None:
        arrays = {
            f"{model}.{part.name}": getattr(scores, part.name)
            for model, scores in self.models.items()
            for part in fields(ModelScores)
        }
        with path.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Scores":
        with np.load(path) as arrays:
            models = dict.fromkeys(name.partition(".")[0] for name in arrays)
            return cls(
                {
                    model: ModelScores(
                        *(arrays[f"{model}.{part.name}"] for part in fields(ModelScores))
                    )
                    for model in models
                }
            )
