"""Simulated indications and protein targets of the invented drugs."""

from pathlib import Path
from typing import Any

import polars as pl

from reindicate.simulation.formulary import Formulary
from reindicate.study.folder import SIMULATION_MARKER

NOTICE = "These indications and targets are simulated. The drugs and proteins are invented.\n"
N_INERT_TREATMENTS = 2


def write_simulated_knowledge(
    directory: Path, formulary: Formulary, disease: str, helpful: list[str]
) -> dict[str, Any]:
    """Returns the study's knowledge section.

    The last helpful drug is approved for the disease, and the first shares targets with it. As in
    life, some approved treatments do nothing for the study's outcome.
    """
    others = [name for name in formulary.names if name not in helpful]
    treatments = [*helpful[1:][-1:], *others[:: max(1, len(others) // 3)][:N_INERT_TREATMENTS]]
    acting_alike = {*helpful[:1], *treatments[:1]}
    own_uses = zip(formulary.names, formulary.indications, strict=True)
    uses = [(name, condition.name) for name, condition in own_uses]
    uses += [(name, disease) for name in treatments]
    targets = [
        (name, f"SIMF{area}|SIMC{family}|SIM{drug}{'|SIMD1|SIMD2' * (name in acting_alike)}")
        for drug, (name, family, area) in enumerate(
            zip(formulary.names, formulary.classes, formulary.areas, strict=True)
        )
    ]
    directory.mkdir(exist_ok=True)
    (directory / SIMULATION_MARKER).write_text(NOTICE, encoding="utf-8")
    indications = pl.DataFrame(uses, ["drug", "disease"], orient="row")
    indications.with_columns(status=pl.lit("approved")).write_csv(directory / "indications.csv")
    pl.DataFrame(targets, ["drug", "targets"], orient="row").write_csv(directory / "targets.csv")
    return {
        "indications": [f"{directory.name}/indications.csv"],
        "drugs": [f"{directory.name}/targets.csv"],
    }
