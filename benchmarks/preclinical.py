"""Cross-validated accuracy of the pre-clinical baselines on DrugCentral."""

import argparse
import time
from pathlib import Path

import polars as pl

from reindicate.evidence.knowledge import read_facts
from reindicate.evidence.preclinical.catalogue import build_catalogue
from reindicate.evidence.preclinical.validation import cross_validate

DRUGCENTRAL = Path(__file__).resolve().parents[2] / "shared" / "data" / "drugs" / "drugcentral"
SEEDS = (1, 2, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="one split into folds, not three")
    parser.add_argument("--data", type=Path, default=DRUGCENTRAL)
    arguments = parser.parse_args()
    started = time.perf_counter()
    catalogue = build_catalogue(read_facts([arguments.data]), [])
    known, related, _ = catalogue.matrix(catalogue.uses)
    seeds = SEEDS[:1] if arguments.small else SEEDS
    figures = pl.concat(
        cross_validate(catalogue.space, related, known, (6, 9), seed) for seed in seeds
    )
    table = figures.group_by("scope", "baseline", maintain_order=True).agg(
        pl.col("n_drugs", "n_pairs", "n_ranked_diseases").first(),
        pl.col("auc", "auc_within_disease").mean(),
        *(pl.col("precision").filter(pl.col("k") == k).mean().alias(f"at_{k}") for k in (6, 9)),
        pl.col("chance").mean(),
    )
    with pl.Config(
        tbl_formatting="ASCII_MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=200,
        float_precision=3,
    ):
        print(table.sort("scope", maintain_order=True))
    print(
        f"\n{len(seeds)} cross-validations, from the files: {time.perf_counter() - started:.1f} s"
    )


if __name__ == "__main__":
    main()
