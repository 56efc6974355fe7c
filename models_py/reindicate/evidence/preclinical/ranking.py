"""Score every drug for one disease. A treatment is scored as if its own use were unknown."""

import numpy as np
import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge.conditions import Condition, match_indications
from reindicate.evidence.preclinical.catalogue import Catalogue
from reindicate.evidence.preclinical.features import CHUNK_ROWS, pair_features
from reindicate.evidence.preclinical.model import Baselines, fit_baselines

SOUGHT = "sought:"


class NoTreatmentError(ReindicateError):
    """The disease has no known treatment to compare drugs with."""


def rank_drugs(catalogue: Catalogue, disease: Condition, seed: int) -> pl.DataFrame:
    """One row per baseline and drug that has the data for it."""
    uses = match_indications(catalogue.uses, disease)
    is_sought = pl.col("matched_by").is_not_null()
    own, others = uses.filter(is_sought), uses.filter(~is_sought)
    if own.is_empty():
        raise NoTreatmentError(_no_treatment(catalogue, disease))
    space = catalogue.space
    # The weights are learnt from other diseases, so this one's treatments stay a fair test.
    baselines = Baselines({})
    if others.height:
        known, related, _ = catalogue.matrix(others)
        baselines = fit_baselines(space, related, known, seed)
    as_one = own.with_columns(disease_key=pl.lit(SOUGHT), disease_name=pl.lit(disease.name))
    known, related, keys = catalogue.matrix(pl.concat([others, as_one]))
    column = (keys == SOUGHT).arg_true().to_numpy()
    treatments = own["drug"].unique().sort().to_numpy()

    has_data = {name: each.has_data for name, each in space.similarities.items()}
    candidates = np.flatnonzero(np.any(list(has_data.values()), axis=0))
    parts = []
    for start in range(0, len(candidates), CHUNK_ROWS):
        drugs = candidates[start : start + CHUNK_ROWS]
        scores = baselines.score(pair_features(space, related, known, drugs, column))
        likeness = {name: space.between(name, drugs, treatments) for name in has_data}
        for baseline, values in scores.items():
            bases = [baseline] if baseline in has_data else list(has_data)
            n_bases = np.sum([has_data[name][drugs] for name in bases], axis=0)
            nearest = _nearest({name: likeness[name] for name in bases}, n_bases, treatments)
            parts.append(
                nearest.with_columns(
                    baseline=pl.lit(baseline),
                    drug=pl.Series(drugs, dtype=pl.UInt32),
                    score=pl.Series(values[:, 0], dtype=pl.Float64),
                ).filter(n_bases > 0)
            )
    names = catalogue.drugs.select(nearest="drug", nearest_treatment="drug_name")
    is_alike = pl.when(pl.col("nearest_similarity") > 0)
    return (
        pl.concat(parts)
        .join(catalogue.drugs, on="drug")
        .join(names, on="nearest")
        .with_columns(pl.col("score", "nearest_similarity").round_sig_figs(6))
        .select(
            pl.lit(disease.name).alias("disease"),
            "baseline",
            pl.col("drug_key").alias("drug_id"),
            "drug_name",
            "score",
            pl.col("score").rank("min", descending=True).over("baseline").alias("rank"),
            pl.col("drug").is_in(treatments.tolist()).alias("is_known"),
            is_alike.then(pl.col("nearest_treatment", "nearest_similarity", "nearest_basis")),
        )
        .sort("baseline", "rank", "drug_id")
    )


def _nearest(
    likeness: dict[str, np.ndarray], n_bases: np.ndarray, treatments: np.ndarray
) -> pl.DataFrame:
    """Each drug's nearest treatment, by the mean of the similarities that it has data for."""
    total = np.sum(list(likeness.values()), axis=0)
    cells = np.arange(len(total)), total.argmax(axis=1)
    shared = [
        pl.when(pl.Series(values[cells] > 0)).then(pl.lit(name))
        for name, values in likeness.items()
    ]
    return pl.select(
        nearest=pl.Series(treatments[cells[1]], dtype=pl.UInt32),
        nearest_similarity=pl.Series(total[cells] / np.maximum(n_bases, 1), dtype=pl.Float64),
        nearest_basis=pl.concat_str(shared, separator=" + ", ignore_nulls=True),
    )


def _no_treatment(catalogue: Catalogue, disease: Condition) -> str:
    uses = match_indications(catalogue.known_uses, disease)
    opening = f"study.yml: {disease.name!r} has no treatment to compare drugs with"
    if n_treatments := uses.drop_nulls("matched_by")["drug_key"].n_unique():
        return (
            f"{opening}: the tables list {n_treatments:,}, but with no structure, targets or "
            "profile; add those to knowledge.drugs or knowledge.profiles"
        )
    near = uses.filter("is_near_miss").group_by("disease_name").len()
    closest = near.sort("len", "disease_name", descending=[True, False])["disease_name"].head(3)
    example = f", such as {' or '.join(map(repr, closest))}" if len(closest) else ""
    return (
        f"{opening}: the tables list none. If they have it under another name{example}, add that "
        "to knowledge.disease_names. `reindicate literature rank` needs no known treatment"
    )
