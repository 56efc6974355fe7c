"""The planted effects. A drug acts from the day after its first fill."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.simulation.biases import Biases
from reindicate.simulation.formulary import CLASS_SIZE, Formulary
from reindicate.simulation.settings import Settings
from reindicate.simulation.visits import Schedule

HELPFUL = 0.6
HARMFUL = 1.5
SYNERGY = 0.5
LETHAL = 6.0
GRADED_BENEFITS = (0.6, 0.8)
DEATH = -1


@dataclass(frozen=True)
class Effects:
    hazard_ratios: np.ndarray
    """A row per drug, then one for no drug. A column per outcome, then one for death."""
    synergy: tuple[int, int] | None
    """The pair that acts on the first outcome only together."""

    def can_change(self, outcome: int) -> bool:
        return bool((self.hazard_ratios[:, outcome] != 1).any() or (self.synergy and outcome == 0))

    def multipliers(self, schedule: Schedule, outcome: int) -> np.ndarray:
        """Each row's hazard ratio before the first day of its schedule, and after each day."""
        drugs, ratios = schedule.drug, self.hazard_ratios[:, outcome]
        after = np.cumprod(np.array([ratios, 1 / ratios])[schedule.is_stop, drugs], axis=1)
        if self.synergy and outcome == 0:
            changes = np.isin(drugs, self.synergy) * (1 - 2 * schedule.is_stop)
            after[np.cumsum(changes, axis=1) == 2] *= SYNERGY
        return np.column_stack([np.ones(len(drugs)), after])

    def table(self, formulary: Formulary, outcomes: list[str]) -> pl.DataFrame:
        rows = [
            (formulary.ids[drug], formulary.names[drug], outcome, self.hazard_ratios[drug, column])
            for drug in range(formulary.size)
            for column, outcome in enumerate([*outcomes, "death"])
        ]
        if self.synergy:
            ids, names = (
                [labels[drug] for drug in self.synergy]
                for labels in (formulary.ids, formulary.names)
            )
            rows.append(("+".join(ids), " + ".join(names), outcomes[0], SYNERGY))
        return pl.DataFrame(rows, ["drug_id", "drug_name", "outcome", "hazard_ratio"], orient="row")


def plant_effects(
    rng: np.random.Generator, settings: Settings, formulary: Formulary, biases: Biases
) -> Effects:
    """No drug gets two kinds of effect on one outcome."""
    ratios = np.ones((formulary.size + 1, settings.outcomes + 1))
    synergy = formulary.companions[0] if settings.synergy else None
    free = rng.permutation(np.setdiff1d(np.arange(formulary.size), synergy or []))
    if settings.class_effects:
        whole = np.flatnonzero(np.bincount(formulary.classes[free]) == CLASS_SIZE)
        for drug_class, ratio in zip(_take(rng, whole, 2), (HELPFUL, HARMFUL), strict=True):
            ratios[np.flatnonzero(formulary.classes == drug_class), 0] = ratio
            free = free[formulary.classes[free] != drug_class]
    if settings.lethal_drug:
        (lethal,) = _take(rng, free, 1)
        ratios[lethal, DEATH] = LETHAL
        free = free[free != lethal]
    planted = []
    if settings.effects:
        planted += [HELPFUL, HARMFUL] * min(4, formulary.size // 4)
    if settings.many_harms:
        planted += [HARMFUL] * round(0.3 * formulary.size)
    for outcome in range(settings.outcomes):
        ratios[_take(rng, free, len(planted)), outcome] = planted
        if settings.graded_effects:
            count = max(1, formulary.size // 10)
            inert = free[ratios[free, outcome] == 1]
            drugs = _take(rng, inert, 2 * count)
            if settings.concentrated_effects:
                by_bias = inert[np.argsort(-biases.health_seeking[inert])]
                drugs = np.concatenate([by_bias[:count], by_bias[-count:]])
            low, high = np.log(GRADED_BENEFITS)
            benefits, harms = np.exp(rng.uniform(low, high, (2, count)))
            ratios[drugs, outcome] = np.concatenate([benefits, 1 / harms]).round(2)
    return Effects(ratios, synergy)


def _take(rng: np.random.Generator, choices: np.ndarray, count: int) -> np.ndarray:
    if count > len(choices):
        raise ReindicateError("there are too few drugs to plant all these effects; raise --drugs")
    return rng.choice(choices, count, replace=False)
