"""How strongly each drug's use follows the things that the hard scenarios add."""

from dataclasses import dataclass

import numpy as np

from reindicate.simulation.formulary import Formulary
from reindicate.simulation.settings import Settings

MEAN_CODING_DELAY = 182.0
# How an outcome that is not yet coded changes the odds of starting a drug.
TREATS_SYMPTOMS, AVOIDED = 3.0, 0.25


@dataclass(frozen=True)
class Biases:
    """Log odds of starting each drug. They are zero where the settings ask for no such bias."""

    health_seeking: np.ndarray
    """For each standard deviation of the unrecorded trait."""
    recurrence: np.ndarray
    """For each standard deviation of the number of times that the recurring code was seen."""
    symptoms: np.ndarray
    """A row for each outcome, which applies from its onset until it is coded."""
    clinical: np.ndarray
    """A row for each standard unit of the last laboratory result, and of having had a stent."""
    is_stopped_when_worse: np.ndarray
    """Whether a flare or an admission makes people stop each drug. The last is for no drug."""


def draw_biases(rng: np.random.Generator, settings: Settings, formulary: Formulary) -> Biases:
    size = formulary.size
    # Health seekers favour three classes in ten, as they do statins and vaccines.
    classes = rng.permutation(formulary.classes[-1] + 1)
    is_favoured = np.isin(formulary.classes, classes[: max(1, round(0.3 * len(classes)))])
    health_seeking = np.where(is_favoured, rng.uniform(0.3, 0.65, size), rng.normal(0, 0.1, size))
    odds = np.ones(size)
    odds[: max(1, round(0.1 * size))] = TREATS_SYMPTOMS
    odds[-max(1, round(0.15 * size)) :] = AVOIDED
    return Biases(
        health_seeking=health_seeking * (settings.healthy_users != "no"),
        recurrence=rng.normal(0, 0.35, size) * settings.recurring_code,
        symptoms=np.log(rng.permuted(np.tile(odds, (settings.outcomes, 1)), axis=1))
        * settings.late_coding,
        clinical=rng.normal(0, 0.3, (2, size)) * settings.clinical_record,
        is_stopped_when_worse=np.append(rng.permutation(size) < 0.3 * size, False),
    )
