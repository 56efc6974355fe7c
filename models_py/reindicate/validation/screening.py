"""The quick stage of a validation: estimate a prepared data set's trials, beside their truth."""

import polars as pl

from reindicate.protocols import estimate_study
from reindicate.runners import Progress, ignore_progress
from reindicate.simulation.effects import SYNERGY
from reindicate.simulation.world import World
from reindicate.study import Study
from reindicate.validation.data_sets import PREPARING_CODE, Prepared
from reindicate.validation.truth import TRIAL_KEY
from reindicate.warehouse.results import with_verdicts
from reindicate.warehouse.stored import result_frame

# The code whose change makes a data set's stored trials stale.
DECIDING_CODE = (
    *PREPARING_CODE,
    *(f"{package}/**/*.py" for package in ("estimators", "protocols", "study")),
    "validation/screening.py",
    "dbt_project/models/results/verdicts.sql",
)


def screen(prepared: Prepared, progress: Progress = ignore_progress) -> pl.DataFrame:
    """One row for each protocol, propensity model and trial."""
    rows = []
    for protocol in prepared.data_set.protocols:
        cohorts, fitted = prepared.cohorts(protocol), prepared.fitted(protocol)
        # Only a study's first model gives candidates, so each is screened as a study of its own.
        for model in prepared.data_set.propensity:
            study = prepared.study(protocol, model)
            rows.append(
                beside_truth(prepared, study, estimate_study(cohorts, fitted, study, progress))
            )
    return pl.concat(rows, how="diagonal_relaxed")


def beside_truth(prepared: Prepared, study: Study, frames: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """The estimates of one model's screen, with their verdicts, late windows and truth."""
    audit, over_time = (
        frames.get(name, result_frame(name, []))
        for name in ("comparator_audit", "effects_over_time")
    )
    late = over_time.filter(period="late").select(
        *TRIAL_KEY,
        late_hazard_ratio=pl.coalesce("calibrated_hazard_ratio", "hazard_ratio"),
        late_ci_lower=pl.coalesce("calibrated_ci_lower", "hr_ci_lower"),
        late_ci_upper=pl.coalesce("calibrated_ci_upper", "hr_ci_upper"),
    )
    trials = (
        with_verdicts(frames, study)
        .join(late, TRIAL_KEY, how="left")
        .join(prepared.truth(study.protocol.name).table(audit), TRIAL_KEY, how="left")
    )
    synergies = _synergies(frames["synergy_estimates"], prepared.world, study)
    return pl.concat([trials, synergies], how="diagonal_relaxed").with_columns(
        scenario=pl.lit(prepared.data_set.scenario), seed=prepared.data_set.settings.seed
    )


def _synergies(estimates: pl.DataFrame, world: World, study: Study) -> pl.DataFrame:
    """Tests of synergy, as a level of their own that has verdicts but no risk difference."""
    pair = [world.formulary.names[drug] for drug in world.effects.synergy or ()]
    is_planted = (pl.col("outcome") == world.codebook.outcomes[0].name) & pl.all_horizontal(
        pl.col("first_drug_name", "second_drug_name").is_in(pair)
    )
    is_antagonistic = (pl.col("interaction_ratio") > 1) & (pl.col("q_value") < study.analysis.fdr)
    direction = (
        pl.when("is_synergistic").then(pl.lit("benefit")).when(is_antagonistic).then(pl.lit("harm"))
    )
    return estimates.select(
        *("drug_id", "drug_name", "outcome", "propensity_model", "status"),
        *("interaction_ratio", "q_value"),
        direction=direction,
        verdict=direction.replace("benefit", "candidate"),
        level=pl.lit("synergy"),
        protocol=pl.lit(study.protocol.name),
        planted_hazard_ratio=pl.when(is_planted).then(SYNERGY).otherwise(1.0),
    )
