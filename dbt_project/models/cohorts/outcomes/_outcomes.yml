version: 2

models:
  - name: outcome_definitions
    description: One row per outcome, then per negative control, in the study's order, then per diagnosis group.
    data_tests: [grain: {arguments: {columns: [outcome_id]}}]
  - name: outcomes
    description: >
      One row per index date and outcome that was recorded by that date, or occurs in its follow-up.
    data_tests: [grain: {arguments: {columns: [index_id, outcome_id]}}]
    columns:
      - name: is_prior
        description: A claim in any setting on or before the index date. Never true where those are allowed.
      - name: event_day
        description: >
          Days from the index date to the first event, or -1 (not at risk) if it falls within
          lag_days.
      - name: lagged_event_day
        description: >
          For the lag challenge, a landmark analysis: days to the first event, or -1 if it falls
          within lag_days or challenge_lag_days.
  - name: group_outcomes
    description: "Under `outcomes: all`, one row per diagnosis group, and whether it is screened."
    data_tests: [grain: {arguments: {columns: [outcome_id]}}]
    columns:
      - name: left_out_because
        description: >
          too_few_events, or is_the_disease for a group that shares a code with the disease and that
          most of the cohort had by their first diagnosis. Null for a group that is screened.
      - name: overlapping_controls
        description: The negative controls that share a code with it, and so cannot calibrate it.
  - name: apparent_indications
    description: >
      One row per drug and outcome that is coded far more often just before the drug's starts than
      before the typical ingredient's.
    data_tests: [grain: {arguments: {columns: [level, drug_id, outcome]}}]
  - name: overlapping_controls
    description: >
      One row per built-in negative control that shares a recorded code with the disease, an outcome
      or an exclusion. No trial uses it.
    data_tests: [grain: {arguments: {columns: [code_set_id]}}]
  - name: control_exclusions
    description: One row per exposure and negative control that it may truly affect.
    data_tests: [grain: {arguments: {columns: [exposure_id, outcome_id]}}]

unit_tests:
  - name: prior_outcomes_lags_and_the_end_of_follow_up_turn_on_their_boundary_days
    model: outcomes
    given:
      - input: source('study', 'cohort_settings')
        rows: [{challenge_lag_days: 20}]
      - input: ref('outcome_definitions')
        rows:
          - {outcome_id: 0, lag_days: 0, excludes_prior: true}
          - {outcome_id: 1, lag_days: 10, excludes_prior: true}
      - &index_dates
        input: ref('index_dates')
        format: sql
        rows: |
          select range as index_id, range as person_id, date '2021-06-01' as index_date,
              29 as follow_up_days
          from range(10)
      - input: ref('code_set_events')
        format: csv
        rows: |
          code_set_id,person_id,event_date,confirms_date
          0,1,2021-06-01,
          0,1,2021-06-05,2021-06-05
          0,2,2021-06-02,2021-06-02
          0,3,2021-06-30,2021-06-30
          0,4,2021-07-01,2021-07-01
          1,5,2021-06-11,2021-06-11
          1,6,2021-06-11,2021-06-11
          1,6,2021-06-12,2021-06-12
          1,7,2021-06-21,2021-06-21
          1,8,2021-06-11,
          1,8,2021-06-22,2021-06-11
          1,8,2021-06-23,2021-06-22
          1,9,2021-06-22,
          1,0,2021-06-12,2021-06-12
    expect:
      format: csv
      rows: |
        index_id,is_prior,event_day,lagged_event_day
        1,true,,
        2,false,1,-1
        3,false,29,29
        5,false,-1,-1
        6,false,-1,-1
        7,false,20,-1
        8,false,21,21
        0,false,11,-1

  - name: where_a_prior_outcome_is_allowed_the_next_one_counts
    model: outcomes
    given:
      - input: source('study', 'cohort_settings')
        rows: [{challenge_lag_days: 20}]
      - input: ref('outcome_definitions')
        rows: [{outcome_id: 0, lag_days: 0, excludes_prior: false}]
      - *index_dates
      - input: ref('code_set_events')
        format: csv
        rows: |
          code_set_id,person_id,event_date,confirms_date
          0,1,2021-06-01,2021-06-01
          0,2,2021-06-01,2021-06-01
          0,2,2021-06-02,2021-06-02
    expect:
      rows: [{index_id: 2, is_prior: false, event_day: 1}]
