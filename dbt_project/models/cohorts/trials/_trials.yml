version: 2

models:
  - name: trial_designs
    description: >
      What each trial compares. One row per tried exposure and comparator strategy, with the
      same-class challenge and a combination's two synergy trials.
    data_tests: [grain: {arguments: {columns: [exposure_id, comparator]}}]
    columns:
      - name: pool_keys
        description: The ingredients whose starters may be comparators.
      - name: barred_keys
        description: The ingredients that a comparator must not have filled.
  - name: trial_comparators
    description: One row per trial and comparator drug.
    data_tests: [grain: {arguments: {columns: [trial_id, exposure_id]}}]
  - name: pool_members
    description: >
      Index dates on offer as comparators. One row per distinct pool of drugs and index date, put
      into a bucket by a seeded hash of the person and the drug.
    data_tests: [grain: {arguments: {columns: [pool_id, index_id]}}]
  - name: barred_comparators
    description: >
      When a person cannot be a trial's comparator: from a start of its drug until the washout has
      passed, or always under liu2021. One row per trial, person and such stretch. free_from is the
      end of the one before.
    data_tests: [grain: {arguments: {columns: [trial_id, person_id, barred_from]}}]
  - name: trial_users
    description: One row per trial and index date of its user arm.
    data_tests: [grain: {arguments: {columns: [trial_id, index_id]}}]
  - name: trials
    description: One row per trial, with the size of its arms before sampling and outcome exclusions.
    data_tests: [grain: {arguments: {columns: [trial_id]}}]
  - name: trial_members
    description: One row per trial and index date, for all its users and its sampled comparators.
    data_tests: [grain: {arguments: {columns: [trial_id, index_id]}}]
    columns:
      - name: days_on_treatment
        description: >
          Follow-up until the person stops their own arm's drugs, or starts the other arm's.

unit_tests:
  - name: a_fill_of_the_trials_drug_on_the_index_day_bars_a_comparator
    model: trial_members
    given:
      - input: source('study', 'cohort_settings')
        rows: [{samples_comparators: true, max_per_user: 10, seed: 0}]
      - input: ref('trials')
        rows: [{trial_id: 0, exposure_id: 0, comparator: pooled, n_users: 0, n_eligible_comparators: 2}]
      - input: ref('trial_designs')
        rows: [{trial_id: 0, pool_id: 0}]
      - input: ref('exposures')
        rows: [{exposure_id: 0, drug_id: a}]
      - input: ref('trial_users')
        rows: []
      - input: ref('pool_members')
        format: csv
        rows: |
          pool_id,index_id,person_id,index_date,bucket,days_until_stop
          0,1,1,2021-06-01,0,50
          0,2,2,2021-06-01,1,50
          0,3,3,2021-06-01,1023,50
          0,4,4,2021-06-01,2,50
          0,5,5,2021-06-01,2,50
      - input: ref('barred_comparators')
        format: csv
        rows: |
          trial_id,person_id,free_from,barred_from,free_again_from
          0,1,2000-01-01,2021-06-02,9999-12-31
          0,2,2000-01-01,2021-06-01,9999-12-31
          0,4,2000-01-01,2020-01-01,2021-06-01
          0,4,2021-06-01,2021-06-11,2022-06-01
          0,5,2000-01-01,2020-01-01,2021-06-02
    expect:
      format: csv
      rows: |
        index_id,is_user,days_on_treatment
        1,false,1
        3,false,50
        4,false,10

  - name: a_fill_of_an_active_comparator_on_the_index_day_bars_a_user
    model: trial_users
    given:
      - &active_comparators
        input: ref('trial_designs')
        format: sql
        rows: |
          select 0 as trial_id, 0 as pool_id, 0 as exposure_id, true as needs_new_to_all,
              [1, 2] as pool_keys, [3] as barred_keys
      - &index_dates
        input: ref('index_dates')
        format: csv
        rows: |
          index_id,person_id,exposure_id,index_date,days_until_stop,follow_up_days
          1,1,0,2021-06-01,30,99
          2,2,0,2021-06-01,30,99
      - input: ref('drug_spells')
        rows:
          - {person_id: 1, ingredient_key: 2, start_date: 2021-06-02, stop_date: 9999-12-31}
          - {person_id: 2, ingredient_key: 2, start_date: 2021-06-01, stop_date: 9999-12-31}
    expect:
      rows: [{index_id: 1, days_on_treatment: 1}]

  - name: an_active_comparator_must_be_new_to_the_others_and_may_switch_to_them
    model: pool_members
    given:
      - input: source('study', 'cohort_settings')
        rows: [{seed: 0}]
      - *active_comparators
      - *index_dates
      - input: ref('exposures')
        format: sql
        rows: select 0 as exposure_id, 'ingredient' as level, [1] as ingredient_keys
      - input: ref('drug_episodes')
        format: csv
        rows: &use |
          person_id,ingredient_key,start_date,stop_date
          1,1,2021-06-01,2021-07-01
          1,2,2021-06-30,2021-07-31
          2,1,2021-06-01,2021-07-01
          2,2,2021-05-31,2021-07-01
      - {input: ref('drug_spells'), format: csv, rows: *use}
    expect:
      rows: [{index_id: 1, days_until_stop: 60}]
