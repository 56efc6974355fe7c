"""Emulated trials: from cohort tables to result tables."""
