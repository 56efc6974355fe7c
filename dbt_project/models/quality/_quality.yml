models:
  - name: quality_measures
    config: {alias: data_quality}
    description: >-
      One row per table, measure and detail. For each raw table, and for `people`, `read` equals
      `kept` plus every `dropped`. The other measures describe what was kept.
  - name: row_fates
    description: One row per raw table and reason for dropping rows; null for those kept.
    config: {materialized: view}
  - name: years_without_claims
    description: >-
      One row per domain and year with 50 people enrolled and no claim. A file that was left out
      looks like a year in which nobody was treated or fell ill.
    config: {materialized: view}
