version: 2

models:
  - name: covariate_codes
    description: >
      One row per event code that can be a covariate, with whether the study names it or leaves it out.
    data_tests: [grain: {arguments: {columns: [domain, code_id]}}]
  - name: result_levels
    description: >
      One row per common or named test, in one unit, and level: measured at all, or with a last
      value at or above one of its quantiles.
    data_tests: [grain: {arguments: {columns: [code_id, lowest_value]}}]
  - name: last_results
    description: >
      One row per person, index date and level that their last result of a test reaches.
    data_tests: [grain: {arguments: {columns: [person_id, index_date, covariate_id]}}]
  - name: covariate_definitions
    description: >
      One row per diagnosis group, procedure group, level of a test, custom code set and ingredient, and one for
      inpatient stays. Ingredients come last; their non-systemic products are covariates apart.
    data_tests: [grain: {arguments: {columns: [domain, code]}}]
  - name: covariate_records
    config: {materialized: view}
    description: >
      The history of people with an index date, through their last one or, on treatment, through
      follow-up. One row per record and covariate, in no order and with duplicates.
  - name: covariate_events
    config: {materialized: view}
    description: The same history, with one row per person, day and covariate.
    data_tests: [grain: {arguments: {columns: [person_id, event_date, covariate_id]}}]
  - name: covariates
    description: >
      Days since each covariate was last recorded, on or before the index date, leaving out the
      started drug itself. One row per index date and covariate ever recorded by then. Filter on
      person_id to read it in parts.
    data_tests: [grain: {arguments: {columns: [index_id, covariate_id]}}]

unit_tests:
  - name: covariates_include_the_index_day_but_never_the_started_drug
    model: covariates
    given:
      - input: ref('index_dates')
        rows: [{index_id: 0, person_id: 1, exposure_id: 0, index_date: 2021-06-01}]
      - input: ref('exposure_ingredients')
        rows: [{exposure_id: 0, covariate_id: 9}]
      - {input: ref('covariate_definitions'), rows: []}
      - {input: ref('result_levels'), rows: []}
      - {input: ref('last_results'), rows: []}
      - input: ref('covariate_records')
        format: csv
        rows: |
          person_id,event_date,covariate_id
          1,2021-06-01,1
          1,2021-06-02,2
          1,2021-01-01,3
          1,2021-05-31,3
          1,2021-06-02,3
          1,2021-06-01,9
    expect:
      rows: [{covariate_id: 1, days_since: 0}, {covariate_id: 3, days_since: 1}]

  - name: the_last_result_through_the_index_day_sets_the_levels
    model: last_results
    given:
      - input: ref('index_dates')
        rows: [{person_id: 1, index_date: 2021-06-01}]
      - input: ref('cohort_events')
        format: csv
        rows: |
          domain,code_id,person_id,event_date,value
          measurement,1,1,2021-05-31,9
          measurement,1,1,2021-06-01,7
          measurement,1,1,2021-06-02,9
      - input: ref('result_levels')
        rows:
          - {code_id: 1, lowest_value: 7, domain: measurement, code: a}
          - {code_id: 1, lowest_value: 8, domain: measurement, code: b}
      - input: ref('covariate_definitions')
        rows:
          - {covariate_id: 1, domain: measurement, code: a}
          - {covariate_id: 2, domain: measurement, code: b}
    expect:
      rows: [{covariate_id: 1, event_date: 2021-06-01}]
