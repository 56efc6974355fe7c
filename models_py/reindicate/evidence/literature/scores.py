"""The default score: closeness, moved by what the abstracts state, and corrected for hubs."""

from functools import cache, reduce
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reindicate.evidence.literature.corpus import Matrix
from reindicate.evidence.literature.rankers import Signals

TOP = 15
# Fitted by `python -m benchmarks.literature_fit`, on half of the diseases.
WEIGHTS_FILE = Path(__file__).with_name("weights.csv")
CLOSENESS = "closeness"
MAX_SHARE_OF_LISTS = 0.16
# With few drugs each is in many lists by necessity, so the limit is at least this many times that.
MAX_TIMES_EVEN_SHARE = 4
MIN_DISEASES_FOR_HUBS = 50
HUB_ROUNDS = 12


@cache
def shipped_weights() -> dict[str, float]:
    return dict(pl.read_csv(WEIGHTS_FILE, glob=False).iter_rows())


def stated_score(signals: Signals) -> Matrix:
    weights = shipped_weights()
    return reduce(np.add, (weights[name] * values for name, values in signals.items()))


def hub_penalties(scores: Matrix, is_ranked: NDArray[np.bool_]) -> Matrix:
    """What to take from each drug's scores so that it is in the top 15 of few enough diseases.

    A drug such as prednisolone is close to half of medicine. It keeps the diseases where it leads
    by most, and a drug within the limit loses nothing.
    """
    n_drugs, n_diseases = scores.shape
    share = max(MAX_SHARE_OF_LISTS, MAX_TIMES_EVEN_SHARE * TOP / n_drugs)
    penalties = np.zeros((n_drugs, 1), np.float32)
    if share >= 1 or n_diseases < MIN_DISEASES_FOR_HUBS:
        return penalties
    scores = np.where(is_ranked, scores, scores.min())
    # The places that one hub gives up may go to another, hence several rounds.
    for _ in range(HUB_ROUNDS):
        lowered = scores - penalties
        leads = lowered - np.partition(lowered, -TOP - 1, axis=0)[-TOP - 1]
        leads[~is_ranked] = leads[~is_ranked].clip(max=0)
        penalties += np.quantile(leads, 1 - share, axis=1, keepdims=True).clip(min=0)
    return penalties
