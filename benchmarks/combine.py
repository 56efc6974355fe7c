"""Whether combining finds more than one database: python -m benchmarks.combine [NETWORKS [PEOPLE]]

A network is three simulated databases with the same planted effects, other people and other biases.
The third lists no negative controls, so nothing corrects its bias.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import polars as pl

from reindicate.simulation.settings import Settings
from reindicate.simulation.study_folder import simulate
from reindicate.simulation.world import World
from reindicate.study import StudyFolder, load_study
from reindicate.warehouse.results import open_results
from reindicate_flows.combine import combine_files
from reindicate_flows.screen import screen
from reindicate_flows.steps import Display, displaying

SHARED = {
    "drugs": 30,
    "outcomes": 3,
    "rare_codes": 50,
    "graded_effects": True,
    "universal_disease": True,
    "format": "omop",
    "file_type": "parquet",
}
BIASES = {
    "hidden confounder": {"hidden_confounder": True},
    "healthy users": {"healthy_users": "opposite"},
    "uncorrected": {"healthy_users": "same", "negative_controls": 0},
}
KEY = ["drug_name", "outcome"]
FIRST_SEED = 9000


def screened(root: Path, name: str, settings: Settings, world: World) -> StudyFolder:
    with patch("reindicate.simulation.world.plant_effects", return_value=world.effects):
        folder = simulate(root / name, settings)
    study = load_study(folder.study_file).model_dump(mode="json", exclude_none=True)
    study["source"]["name"] = name
    study["candidates"]["min_users"] = 200
    folder.study_file.write_text(json.dumps(study))
    screen(folder, load_study(folder.study_file))
    return folder


def verdicts(folder: StudyFolder, rows: str, name: str) -> pl.DataFrame:
    with open_results(folder) as results:
        return results.sql(rows).pl().select(*KEY, "verdict", source=pl.lit(name))


def network(seed: int, people: int) -> pl.DataFrame:
    world = World(Settings(**SHARED, seed=seed))
    outcomes = [outcome.name for outcome in world.codebook.outcomes]
    with TemporaryDirectory() as scratch, displaying(Display()):
        root = Path(scratch)
        folders = {
            name: screened(
                root, name, Settings(**SHARED, **bias, people=people, seed=10 * seed + at), world
            )
            for at, (name, bias) in enumerate(BIASES.items())
        }
        combine_files([folder.results for folder in folders.values()], root / "combined")
        found = [
            verdicts(folder, "from latest_effect_estimates where is_primary", name)
            for name, folder in folders.items()
        ]
        pooled = StudyFolder.of(root / "combined")
        found.append(verdicts(pooled, "from latest_combined_estimates", "combined"))
    truth = world.effects.table(world.formulary, outcomes)
    return pl.concat(found).join(truth, on=KEY).with_columns(seed=seed)


def print_scores(trials: pl.DataFrame) -> None:
    is_candidate, helps = pl.col("verdict") == "candidate", pl.col("hazard_ratio") < 1
    is_harm, harms = pl.col("verdict") == "harm", pl.col("hazard_ratio") > 1
    table = trials.group_by("source", maintain_order=True).agg(
        trials=pl.len(),
        unreliable=(pl.col("verdict") == "unreliable").sum(),
        benefits=helps.sum(),
        found=(is_candidate & helps).sum(),
        false_candidates=(is_candidate & ~helps).sum(),
        harms=harms.sum(),
        harms_found=(is_harm & harms).sum(),
        false_harms=(is_harm & ~harms).sum(),
    )
    pooled = trials.filter(source="combined").select(*KEY, "seed", pooled="verdict")
    false_hits = trials.filter(is_candidate, ~helps, pl.col("source") != "combined")
    print(table.write_csv(), "What combining made of single databases' false candidates:", sep="\n")
    print(false_hits.join(pooled, on=[*KEY, "seed"])["pooled"].value_counts().write_csv())


def main(n_networks: int = 3, people: int = 20_000) -> None:
    networks = []
    for seed in range(FIRST_SEED, FIRST_SEED + n_networks):
        networks.append(network(seed, people))
        print(f"After {len(networks)} of {n_networks} networks:")
        print_scores(pl.concat(networks))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
