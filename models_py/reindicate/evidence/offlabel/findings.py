"""A finding is a pair of drug and indication that is likely in use and that no table lists."""

from pathlib import Path

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.errors import ReindicateError
from reindicate.evidence.literature.direction.pairs import MIN_LEAN
from reindicate.evidence.offlabel.coded_events import Count
from reindicate.evidence.offlabel.grid import PairGrid
from reindicate.evidence.offlabel.prior_features import (
    Matrix,
    PairFlags,
    PriorKnowledge,
    count_uses,
)
from reindicate.ingest.files import read_table
from reindicate.study.offlabel import OffLabel

NO_DIRECTIONS = pl.DataFrame(
    schema={"drug": pl.UInt32, "indication": pl.UInt32, "direction": pl.String, "lean": pl.Float64}
)
N_APPROVED_READ = 100
_CHI_SQUARED_AT_5_PERCENT = 3.84
_COUNTS = {
    "n_patients": "n_comentioned",
    "n_drug_patients": "n_drug_patients",
    "n_with_both": "n_with_both",
    "n_drug_first": "n_drug_first",
}


def read_severity(path: Path | None) -> pl.DataFrame:
    """drug_id, drug_name, vocabulary and severity; empty without a file."""
    table = pl.DataFrame(schema={"drug": pl.String, "severity": pl.String})
    if path:
        table = read_table(path, table.columns)
    severity = pl.col("severity").cast(pl.Float64, strict=False)
    is_usable = (severity.is_finite() & (severity >= 0)).fill_null(False)
    unusable = table.filter(~is_usable | pl.col("drug").is_null())
    if len(unusable):
        drug, value = unusable.row(0)
        raise ReindicateError(
            f"{path}: drug {drug!r} has severity {value!r}; "
            "give each row a drug and a number from 0 up, such as 2.5"
        )
    return table.select(severity, drug_id="drug", drug_name="drug", vocabulary=pl.lit("severity"))


def scored_pairs(
    grid: PairGrid, probability: Matrix, empirical: dict[str, Matrix], settings: OffLabel
) -> pl.DataFrame:
    """The known uses, and the pairs that enough patients have together.

    A pair `is_likely` if it is unlisted and reaches `min_probability`.
    """
    n_drugs, n_indications = grid.shape
    statuses = _label_statuses(grid.knowledge, grid.related)
    is_common = empirical["n_comentioned"] >= settings.min_patients
    pairs = np.nonzero(is_common | statuses["known"][:n_drugs, :n_indications])
    status = pl.coalesce(
        pl.when(pl.Series(flags[pairs])).then(pl.lit(name)) for name, flags in statuses.items()
    )
    return (
        pl.DataFrame(
            {
                "drug": pairs[0].astype(np.uint32),
                "indication": pairs[1].astype(np.uint32),
                "is_associated": (empirical["reporting_odds_ratio"][pairs] > 1)
                & (empirical["chi_squared"][pairs] >= _CHI_SQUARED_AT_5_PERCENT),
                "probability": probability[pairs].astype(np.float64),
                **{name: empirical[of][pairs].astype(np.int64) for name, of in _COUNTS.items()},
            }
        )
        .hstack(grid.drugs.select("drug_id", "drug_name")[pairs[0]])
        .hstack(grid.indications.select("indication_id", "indication_name")[pairs[1]])
        .with_columns(label_status=status.fill_null("unlisted"))
        .with_columns(
            is_likely=(pl.col("label_status") == "unlisted")
            & (pl.col("probability") >= settings.min_probability)
        )
        .join(grid.severity, on="drug", how="left", maintain_order="left")
        .with_columns(
            drug_first_fraction=pl.col("n_drug_first") / pl.col("n_with_both").replace(0, None)
        )
    )


def pairs_to_read(pairs: pl.DataFrame, settings: OffLabel) -> pl.DataFrame:
    """The likely uses, and some approved ones, which show how these notes speak of a treatment."""
    approved = pairs.filter(pl.col("n_patients") >= settings.min_patients, label_status="approved")
    every_nth = len(approved) // N_APPROVED_READ + 1
    return pl.concat([pairs.filter("is_likely"), approved.gather_every(every_nth)])


def judge_pairs(pairs: pl.DataFrame, directions: pl.DataFrame) -> tuple[pl.DataFrame, list[Count]]:
    """The rows of `offlabel_pairs`, and how many likely uses are no finding, by reason.

    Tables alone can make a pair likely, so the data must bear it out.
    """
    judged = pairs.join(directions, ["drug", "indication"], how="left", maintain_order="left")
    treats, causes = (pl.col("direction").eq_missing(each) for each in ("treats", "causes"))
    # Lists of drugs and problems say nothing of why a drug is given, and then silence is no sign.
    approved = judged.filter(label_status="approved").drop_nulls("direction")
    name_treatments = len(approved.filter(treats)) > len(approved) / 2
    reasons = {
        "notes say that the drug causes it": causes,
        "notes do not speak of it as a treatment": name_treatments & (pl.col("lean") < MIN_LEAN),
        "together no more than by chance": ~pl.col("is_associated") & ~treats,
    }
    reason = pl.coalesce(pl.when(applies).then(pl.lit(name)) for name, applies in reasons.items())
    left_out = judged.filter("is_likely").select(reason).to_series()
    judged = judged.with_columns(is_finding=pl.col("is_likely") & reason.is_null())
    return (
        judged.drop("drug", "indication", "is_likely", "is_associated", "lean"),
        [Count(f"likely uses left out: {name}", int((left_out == name).sum())) for name in reasons],
    )


def store_every_score(connection: DuckDBPyConnection, grid: PairGrid, probability: Matrix) -> None:
    """Store `offlabel.pair_scores` in the private warehouse, numbered as in the dbt models."""
    drug, indication = np.indices(probability.shape, np.int32).reshape(2, -1)
    scores = pl.DataFrame(
        {"drug": drug, "indication": indication, "probability": probability.ravel()}
    )
    tables = {
        "drugs": grid.drugs,
        "indications": grid.indications,
        "pair_scores": scores,
    }
    for name, table in tables.items():
        connection.register("offlabel_table", table.to_arrow())
        connection.execute(f"create or replace table offlabel.{name} as from offlabel_table")


def _label_statuses(knowledge: PriorKnowledge, related: PairFlags) -> dict[str, PairFlags]:
    """The pairs that have each status. A pair takes the first status that it has."""
    known = knowledge.known | knowledge.reference
    return {
        "approved": knowledge.approved,
        "known": known,
        "subtype_of_approved": count_uses(knowledge.approved, knowledge.is_subtype.T) > 0,
        "subtype_of_known": count_uses(known, knowledge.is_subtype.T) > 0,
        "broader_than_known": count_uses(known, knowledge.is_subtype) > 0,
        "related_to_known": related,
    }
