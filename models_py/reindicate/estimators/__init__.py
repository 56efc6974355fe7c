"""Causal estimators on arrays and frames. They know nothing of the warehouse.

Long sums are written `a.dot(b)`. With so small a result, `a @ b` would hold Python's lock.
"""

from reindicate.estimators.calibration import EmpiricalNull
from reindicate.estimators.contrasts import Estimate
from reindicate.estimators.discovery import q_values
from reindicate.estimators.frames import Effect, estimate_effect
from reindicate.estimators.sensitivity import e_values

__all__ = ["Effect", "EmpiricalNull", "Estimate", "e_values", "estimate_effect", "q_values"]
