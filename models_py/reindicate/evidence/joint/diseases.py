"""Which disease each run's rows are about."""

import polars as pl
from duckdb import DuckDBPyConnection

from reindicate.evidence.knowledge.conditions import Condition, match_indications
from reindicate.terminology.identifiers import self_describing
from reindicate.warehouse.stored.tables import latest_run

# `subject` is how a kind of run tells its diseases apart: a screen's rows carry only an outcome.
SUBJECTS = f"""
    select distinct
        'screen' as kind,
        outcome as subject,
        coalesce(if(lower(runs.disease) = 'everyone', null, runs.disease), outcome) as disease_name
    from {latest_run("effect_estimates")} inner join {latest_run("runs")} as runs using (run_id)
    -- Of hundreds of diagnosis groups, only those that were refitted are diseases to report on.
    where is_first_pass is not true or lower(runs.disease) != 'everyone'
    union
    select 'preclinical', disease, disease from {latest_run("preclinical_scores")}
    union
    select 'literature', disease_id, disease_name
    from {latest_run("literature_rankings")} where is_study_disease
    union
    select 'offlabel', indication_id, indication_name from {latest_run("offlabel_pairs")}
    order by 1 desc, 2, 3
"""


def link_run_diseases(
    connection: DuckDBPyConnection, diseases: list[Condition]
) -> tuple[list[Condition], list[pl.DataFrame]]:
    """The study's diseases and any other that a run was about, and the links to them."""
    subjects = connection.sql(SUBJECTS).pl()
    subjects = subjects.with_columns(
        disease_key=pl.col("kind") + ":" + pl.col("subject"),
        disease_ids=pl.concat_list(self_describing(pl.col("subject"))).list.drop_nulls(),
        icd9=pl.lit(None, pl.String),
        icd10=pl.lit(None, pl.String),
    )
    # Off-label runs score every indication, so they add to the diseases of other runs only.
    is_indication = pl.col("kind") == "offlabel"
    sought, indications = subjects.filter(~is_indication), subjects.filter(is_indication)
    waiting, found, links = list(diseases), [], []
    while waiting or sought.height:
        if waiting:
            disease = waiting.pop(0)
        else:
            first = sought.row(0, named=True)
            disease = Condition(first["disease_name"], tuple(first["disease_ids"]))
        # No qualifiers here: a trial in acute kidney disease is not one in kidney disease.
        same = disease.matcher.link(sought)["disease_key"]
        is_it = pl.col("disease_key").is_in(same.implode())
        matched = match_indications(indications, disease).drop_nulls("matched_by")
        links += [
            part.select("kind", "subject", disease=pl.lit(disease.name))
            for part in (sought.filter(is_it), matched)
            if part.height
        ]
        found.append(disease)
        sought = sought.filter(~is_it)
    return found, links
