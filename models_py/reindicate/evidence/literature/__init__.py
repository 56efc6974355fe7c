"""Drugs ranked for diseases by their abstracts, and a map of drugs."""

from reindicate.evidence.literature.simulated import write_simulated_literature

__all__ = ["write_simulated_literature"]
