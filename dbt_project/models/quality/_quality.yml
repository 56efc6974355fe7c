models:
  - name: quality_measures
    config: {alias: data_quality}
    description: >-
      One row per table, measure and detail. For each raw table, and for `people`, `read` equals
      `kept` plus every `dropped`. The other measures describe what was kept.
  - name: observation_measures
    description: The rows of data_quality on what the data's window cut, and on deaths.
    config: {materialized: ephemeral}
  - name: drug_measures
    description: The rows of data_quality on supplies, duplicates, billed drugs and mapping by year.
    config: {materialized: ephemeral}
  - name: unmapped_codes
    description: The commonest unmapped codes, with their rows and people. One row per domain and code.
    config: {materialized: ephemeral}
  - name: row_fates
    description: One row per raw table and reason for dropping rows; null for those kept.
    config: {materialized: view}
  - name: years_without_claims
    description: >-
      One row per domain and year with 50 people observed and no claim, which the data's window
      kept: the data are too few to cut by, or the study sets the window.
    config: {materialized: view}
  - name: rows_set_aside
    description: The rows of people_set_aside, counted. One row per raw table and kind of record.
    config: {materialized: ephemeral}
