"""Read the cohort tables into arrays, with each number on the scale that the models take."""

from typing import Any

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.estimators.arrays import Array
from reindicate.propensity import MODELS
from reindicate.propensity.baseline import Baseline
from reindicate.propensity.cohorts import NOT_AT_RISK, Cohorts, Exposure, FollowUpEnd, Trial
from reindicate.propensity.histories import Histories, Stream
from reindicate.protocols.trials.group_loading import load_groups
from reindicate.protocols.trials.record_loading import IndexDates, load_records
from reindicate.study import Study

# The network reads a fill only after this long without one; recency covariates cover refills.
REFILL_GAP_DAYS = 120

NUMBERS = {
    "Age": pl.col("age"),
    "Female": (pl.col("sex") == "F").cast(pl.Float32).fill_null(0.5),
    "Calendar year": 1970 + pl.col("index_date").to_physical() / 365.2425,
    "Visits in baseline (log)": pl.col("n_visits").log1p(),
    "Visits in the last 30 days (log)": pl.col("n_recent_visits").log1p(),
    "Pharmacy visits in baseline (log)": pl.col("n_fill_days").log1p(),
    "Inpatient days in baseline (log)": pl.col("n_inpatient_days").log1p(),
    "Days since diagnosis (log)": pl.col("days_since_diagnosis").fill_null(0).log1p(),
    "Days enrolled (log)": pl.col("days_enrolled").log1p(),
}


def load_cohorts(connection: DuckDBPyConnection, study: Study | None = None) -> Cohorts:
    """Without a study, refills are not loaded for the models that read them."""
    index_dates = _index_dates(connection)
    person = index_dates["person"].to_numpy()
    covariates = _table(
        connection,
        "select domain, code, name from cohorts.covariate_definitions order by covariate_id",
    )
    outcomes = _table(
        connection,
        "from cohorts.outcome_definitions where role != 'diagnosis_group' order by outcome_id",
    )
    n_outcomes = int((outcomes["role"] == "outcome").sum())
    exposures = _exposures(connection)
    exposure = index_dates["exposure_id"].to_numpy()
    trials, member_rows, member_is_user, member_days = _trials(connection, exposures)
    follow_up_days = index_dates["follow_up_days"].to_numpy()
    event_day, lagged_event_day = _event_days(connection, follow_up_days, len(outcomes), n_outcomes)
    rows = IndexDates(person, index_dates["index_date"].to_numpy(), exposure)
    needs_refills = study and any(MODELS[name].reads_refills for name in study.analysis.propensity)
    refill_gaps = [REFILL_GAP_DAYS, 0] if needs_refills else [REFILL_GAP_DAYS]
    records = load_records(connection, rows, covariates, exposures, refill_gaps)
    histories = [
        _histories((records.diagnoses, fills), rows, exposures) for fills in records.prescriptions
    ]
    numbers = index_dates.select(*NUMBERS).to_numpy(order="fortran")
    return Cohorts(
        exposures=exposures,
        trials=trials,
        member_rows=member_rows,
        member_is_user=member_is_user,
        member_days_on_treatment=member_days,
        covariates=covariates,
        outcomes=outcomes["outcome"][:n_outcomes].to_list(),
        includes_death=outcomes["includes_death"][:n_outcomes].to_list(),
        negative_controls=outcomes["outcome"][n_outcomes:].to_list(),
        person=person,
        exposure=exposure,
        baseline=Baseline(numbers, tuple(NUMBERS), records.recency),
        histories=histories[0],
        follow_up_days=follow_up_days,
        follow_up_end=index_dates["follow_up_end"].to_numpy(),
        protocol_days=index_dates["protocol_days"].to_numpy(),
        event_day=event_day,
        lagged_event_day=lagged_event_day,
        histories_with_refills=histories[1] if needs_refills else None,
        diagnosis_groups=(
            load_groups(connection, follow_up_days) if study and study.has_all_outcomes else None
        ),
    )


def _table(connection: DuckDBPyConnection, query: str, *parameters: Any) -> pl.DataFrame:
    return connection.sql(query, params=list(parameters) or None).pl()


def _index_dates(connection: DuckDBPyConnection) -> pl.DataFrame:
    query = "select * exclude (level, drug_id) from cohorts.index_dates order by index_id"
    ends = pl.Enum([end.name.lower() for end in FollowUpEnd])
    return _table(connection, query).select(
        "exposure_id",
        "follow_up_days",
        "protocol_days",
        pl.col("index_date").to_physical(),
        pl.col("follow_up_end").cast(ends).to_physical(),
        pl.col("person_id").rle_id().cast(pl.Int32).alias("person"),
        *(value.cast(pl.Float32).alias(name) for name, value in NUMBERS.items()),
    )


def _exposures(connection: DuckDBPyConnection) -> list[Exposure]:
    table = _table(
        connection,
        """
        select exposure_id, level, drug_id, drug_name,
            array(select covariate_id from cohorts.exposure_ingredients as i
                where i.exposure_id = e.exposure_id and covariate_id is not null order by 1),
            array(select outcome_id from cohorts.control_exclusions as x
                where x.exposure_id = e.exposure_id order by 1),
            array(select coalesce(class_code, ingredient_id) from cohorts.exposure_ingredients as i
                where i.exposure_id = e.exposure_id)
        from cohorts.exposures as e order by exposure_id
        """,
    )
    return [Exposure(*row) for row in table.iter_rows()]


def _trials(
    connection: DuckDBPyConnection, exposures: list[Exposure]
) -> tuple[list[Trial], Array, Array, Array]:
    table = _table(
        connection,
        """
        select trial_id, exposure_id, comparator, role, n_eligible_comparators,
            array(select exposure_id from cohorts.trial_comparators as c
                where c.trial_id = t.trial_id order by 1)
        from cohorts.trials as t order by trial_id
        """,
    )
    # One integer per member sorts several times faster than four columns.
    packed = (
        _table(
            connection,
            """select (trial_id::bigint << 46) + (index_id::bigint << 17) + (is_user::bigint << 16)
                + days_on_treatment
            from cohorts.trial_members""",
        )
        .to_series()
        .to_numpy(writable=True)
    )
    packed.sort()
    bounds = np.searchsorted(packed, np.arange(len(table) + 1) << 46).tolist()
    trials = [
        Trial(
            number,
            exposures[exposure],
            comparator,
            role,
            n,
            pool,
            slice(*bounds[number : number + 2]),
        )
        for number, exposure, comparator, role, n, pool in table.iter_rows()
    ]
    days = packed.astype(np.uint16)
    packed >>= 16
    middle_bits = packed.astype(np.int32) & (2**30 - 1)
    return trials, middle_bits >> 1, (middle_bits & 1).astype(bool), days


def _event_days(
    connection: DuckDBPyConnection, follow_up_days: Array, n_endpoints: int, n_outcomes: int
) -> tuple[Array, Array]:
    events = _table(
        connection,
        """
        select index_id, outcome_id,
            if(is_prior, $1, coalesce(event_day, 0))::integer as event_day,
            if(is_prior, $1, coalesce(lagged_event_day, 0))::integer as lagged_event_day
        from cohorts.outcomes where outcome_id < $2
        """,
        NOT_AT_RISK,
        n_endpoints,
    )
    dtype = np.min_scalar_type(-1 - int(follow_up_days.max(initial=1)))

    def spread(column: str, width: int) -> Array:
        days = np.zeros((len(follow_up_days), width), dtype)
        kept = events.filter(pl.col("outcome_id") < width)
        days[kept["index_id"].to_numpy(), kept["outcome_id"].to_numpy()] = kept[column].to_numpy()
        return days

    return spread("event_day", n_endpoints), spread("lagged_event_day", n_outcomes)


def _histories(
    streams: tuple[Stream, Stream], index_dates: IndexDates, exposures: list[Exposure]
) -> Histories:
    """A combination's first drug defines the arm, so its rows read a copy of history without it."""
    person, day, exposure = index_dates
    pairs = np.array(
        [
            each.ingredient_covariates if each.level == "combination" else [-1, -1]
            for each in exposures
        ]
    ).reshape(-1, 2)
    rows = np.flatnonzero(pairs[exposure, 0] >= 0)
    history = person.copy()
    if len(rows):
        history[rows] = len(streams[0].lengths) + np.arange(len(rows))
        diagnoses, prescriptions = (
            stream.with_copies(person[rows], pairs[exposure[rows]]) for stream in streams
        )
        streams = diagnoses, prescriptions
    return Histories(*streams, history, day)
