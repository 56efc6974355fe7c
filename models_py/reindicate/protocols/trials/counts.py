"""Count index dates together with the people behind them, by whom a count is judged small."""

import numpy as np

from reindicate.estimators.arrays import Array


def counted(column: str, people: Array) -> dict[str, int]:
    """`people` has the person of each index date that the column counts."""
    # They mostly come in order, and this sort then takes one pass.
    n_repeats = np.count_nonzero(np.diff(np.sort(people, kind="stable")) == 0)
    return {column: len(people), f"{column}_people": len(people) - int(n_repeats)}
