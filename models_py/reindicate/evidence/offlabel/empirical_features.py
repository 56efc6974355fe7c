"""Store the events that dbt counts, and read back the features that it computes from them."""

import numpy as np
from duckdb import DuckDBPyConnection

from reindicate.evidence.offlabel.coded_events import CodedEvents
from reindicate.evidence.offlabel.grid import PairGrid
from reindicate.evidence.offlabel.prior_features import Matrix

MODELS = "+empirical_features"
EMPIRICAL_FEATURES = (
    "n_drug_patients",
    "n_indication_patients",
    "n_comentioned",
    "chi_squared",
    "reporting_odds_ratio",
    "drug_given_indication",
    "drug_first_fraction",
    "drug_first_given_drug_frequency",
    "drug_first_given_indication_frequency",
)
ADDED_EMPIRICAL_FEATURES = (
    "indication_given_drug",
    "start_fraction",
    "n_same_sentence",
    "same_sentence_fraction",
)
_COLUMNS = (*EMPIRICAL_FEATURES, *ADDED_EMPIRICAL_FEATURES, "n_with_both", "n_drug_first")
_BATCH_ROWS = 500_000


def store_events(
    connection: DuckDBPyConnection, events: CodedEvents, grid: PairGrid, window_days: int
) -> None:
    connection.register("offlabel_codes", grid.codes.to_arrow())
    connection.execute(
        f"""
        begin;
        truncate offlabel.events;
        truncate offlabel.settings;
        insert into offlabel.settings values ({events.n_people:d}, {window_days:d});
        insert into offlabel.events
        select person_id, event_date, is_drug, item_id, sentence_id
        from ({events.query}) inner join offlabel_codes using (code);
        commit;
        """
    )
    connection.unregister("offlabel_codes")


def read_empirical_features(
    connection: DuckDBPyConnection, shape: tuple[int, int]
) -> dict[str, Matrix]:
    """Each column of the model as a matrix of drugs by indications."""
    matrices = {name: np.zeros(shape, np.float32) for name in _COLUMNS}
    rows = connection.sql("from offlabel.empirical_features")
    for batch in rows.to_arrow_reader(_BATCH_ROWS):
        pairs = batch["drug"].to_numpy(), batch["indication"].to_numpy()
        for name, matrix in matrices.items():
            matrix[pairs] = batch[name].to_numpy()
    return matrices
