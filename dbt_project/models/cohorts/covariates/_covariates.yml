version: 2

models:
  - name: covariate_definitions
    description: >
      One row per diagnosis group, procedure group, custom code set and ingredient, and one for
      inpatient stays. Ingredients come last; their non-systemic products are covariates apart.
    data_tests: [grain: {arguments: {columns: [domain, code]}}]
  - name: covariate_events
    description: >
      The history of people with an index date, through their last one. One row per person, day and
      covariate.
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
      - input: ref('covariate_events')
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
