"""The report card's power beside the power found by simulating afresh, and what the card costs.

Fresh data sets have effects of many sizes. Each is set against the power that the cards give to
an effect of its size, and the two are then averaged. Data sets kept in DIR/prepared are reused.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl

from reindicate.simulation.settings import Settings
from reindicate.validation.data_sets import DataSet, prepare
from reindicate.validation.report_card import report_card
from reindicate.validation.scenarios import SCENARIOS, scenario_settings
from reindicate.validation.screening import screen


def predicted_power(cards: pl.DataFrame, outcome: str, risk_ratio: float) -> float:
    """Interpolated between the planted sizes, on the scale of the log ratio."""
    curve = (
        cards.filter(outcome=outcome, users="any")
        .group_by("planted_risk_ratio")
        .agg(power=pl.sum("n_found") / pl.sum("n_drugs"))
    )
    ratios, powers = np.array(sorted([*curve.rows(), (1, 0)])).T
    return float(np.interp(np.log(risk_ratio), np.log(ratios), powers))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report_card", description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--scenario", choices=SCENARIOS, default="healthy_opposite")
    parser.add_argument("--data-sets", type=int, default=3)
    parser.add_argument("--cards", type=int, default=1, help="how many of them get a card")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--small", action="store_true", help="10,000 people and 24 drugs")
    options = parser.parse_args()
    small = (
        {"people": 10_000, "drugs": 24, "outcomes": 3, "rare_codes": 20} if options.small else {}
    )
    trials, cards = [], []
    for seed in range(options.seed, options.seed + options.data_sets):
        settings = Settings(**scenario_settings(options.scenario, seed, **small))
        prepared = prepare(DataSet(options.scenario, settings), options.directory / "prepared")
        start = time.process_time()
        trials.append(screen(prepared))
        estimating = time.process_time() - start
        if len(cards) < options.cards:
            tables = report_card(prepared.cohorts(), prepared.fitted(), prepared.study())
            cards.append(tables["report_card"])
            grading = time.process_time() - start - estimating
            print(f"Processor seconds: {grading:.0f} for a card, {estimating:.0f} for estimates.")
    card = pl.concat(cards)
    planted = pl.concat(trials, how="diagonal_relaxed").filter(pl.col("planted_hazard_ratio") != 1)
    for verdict, is_planted in (
        ("candidate", pl.col("planted_hazard_ratio") < 1),
        ("harm", pl.col("planted_hazard_ratio") > 1),
    ):
        effects = planted.filter(is_planted)
        sizes = effects["outcome", "true_risk_ratio"].iter_rows()
        predicted = np.mean([predicted_power(card, *each) for each in sizes])
        print(
            f"{verdict}: {(effects['verdict'] == verdict).sum()} of {effects.height} found afresh "
            f"({(effects['verdict'] == verdict).mean():.0%}); the card says {predicted:.0%}."
        )


if __name__ == "__main__":
    main()
