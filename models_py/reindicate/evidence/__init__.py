"""Evidence from outside the trials: literature, off-label use and pre-clinical data."""
