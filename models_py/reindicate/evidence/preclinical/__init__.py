"""Rank drugs for a disease by their likeness to its known treatments, as PREDICT does."""
