"""Whether texts say that a drug treats a disease or causes it."""

from reindicate.evidence.literature.direction.classifier import read_directions
from reindicate.evidence.literature.direction.pairs import pair_directions

__all__ = ["pair_directions", "read_directions"]
