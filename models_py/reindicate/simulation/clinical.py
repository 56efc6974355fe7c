"""A laboratory value and procedures, each of which follows a trait that raises the outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reindicate.simulation.timeline import YEAR, Events, poisson_days

LAB_NAME, LAB_LOINC, LAB_UNIT = "Hemoglobin A1c", "4548-4", "%"
# CPT codes, with their yearly rates in a typical person. Only the stent says anything of risk.
PROCEDURES = {
    "92928": ("coronary stent", 0.12),
    "93000": ("electrocardiogram", 0.8),
    "45378": ("colonoscopy", 0.1),
}
STENT = 0


@dataclass(frozen=True)
class ClinicalRecord:
    lab_tests: Events
    """The `kind` of each is its result, in tenths of a percent."""
    procedures: Events
    """The `kind` of each is a position in PROCEDURES."""

    def signs(self, visits: Events) -> list[np.ndarray]:
        """What a prescriber makes of the last result and of a past stent, in standard units."""
        latest = np.searchsorted(self.lab_tests.keys, visits.keys, side="right")
        result = (np.append(0, self.lab_tests.kind)[latest] - 70) / 10
        # The healthy are tested less, and prescribers know it.
        result = np.where(np.isfinite(self.lab_tests.days_since(visits)), result, -0.5)
        has_stent = np.isfinite(self.procedures[self.procedures.kind == STENT].days_since(visits))
        return [result, 2 * has_stent - 0.7]


def draw_clinical_record(
    rng: np.random.Generator,
    routine: Events,
    first: np.ndarray,
    last: np.ndarray,
    glycaemia: np.ndarray,
    atheroma: np.ndarray,
) -> ClinicalRecord:
    """Procedures are done at `routine` visits, so that they add no visit of their own."""
    is_tested = rng.random(len(first)) < expit(1.5 + 0.7 * glycaemia)
    person, day = poisson_days(rng, 2.0 * is_tested, first, last)
    result = np.maximum(70 + 10 * glycaemia[person] + rng.normal(0, 3, len(day)), 40)

    visits = routine[np.diff(routine.keys, prepend=-1) > 0]
    visits_per_year = np.bincount(visits.person, minlength=len(first)) * YEAR / (last - first + 1)
    chance = np.outer(1 / visits_per_year[visits.person], [rate for _, rate in PROCEDURES.values()])
    chance[:, STENT] *= np.exp(atheroma[visits.person])
    kind = (rng.random((len(visits), 1)) > chance.cumsum(axis=1)).sum(axis=1)
    return ClinicalRecord(
        Events.of(person, day, result.round().astype(np.int64)),
        Events(visits.person, visits.day, kind)[kind < len(PROCEDURES)],
    )
