sources:
  - name: loader
    schema: raw
    tables:
      - name: files
        description: One row per file found, with the raw table that it was read into, or why not.
      - name: cohort_entries
        description: One row per entry into an ATLAS cohort or cohort table that a criterion names.
  - name: source_settings
    schema: study
    tables:
      - name: source_settings
        description: One row, with the study's settings for reading claims.
      - name: holdout
        description: One row, with the share of people held out and whether they are the ones to read.
      - name: drug_classes
        description: One row per ingredient whose ATC class the study sets.

# What every format's adapter must yield. `source_table` names the raw table that a row accounts
# for in data_quality; it is null in further rows made from the same raw row.
models:
  - name: stg_people
    description: One row per statement about a person, in any format.
    config: {materialized: view}
  - name: stg_enrolment
    description: One row per span of enrolment, in any format. An open end is null.
    config: {materialized: view}
  - name: stg_claims
    description: >-
      One row per medical claim, in any format, with its codes as they were written. concept_id is
      -1 outside OMOP.
    config: {materialized: view}
  - name: stg_fills
    description: One row per pharmacy claim or its reversal, in any format.
    config: {materialized: view}
  - name: stg_measurements
    description: One row per laboratory result, in any format that has them.
    config: {materialized: view}
  - name: stg_icd_mappings
    description: One row per ICD code of an OMOP vocabulary and standard concept that it maps to.
    config: {materialized: table}
  - name: stg_mental_health_need
    description: >-
      One row, which says whether the study needs mental-health claims. Plans that carve them out
      would look as if nobody had such a diagnosis.
    config: {materialized: table}
