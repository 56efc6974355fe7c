version: 2

models:
  - name: classified_ingredients
    description: >
      The vocabulary's ingredients, each with the classes of its primary ATC code. One row per
      ingredient, keyed in order of name.
    data_tests: [grain: {arguments: {columns: [ingredient_id]}}]
  - name: drug_term_matches
    description: >
      The ingredients that the study's drug names, ids and ATC codes stand for. One row per setting,
      term and ingredient. A term that matches nothing stops the build, except under except_drugs.
    data_tests: [grain: {arguments: {columns: [setting, term, pair, code_set_id, criterion_id, group_name, ingredient_key]}}]
  - name: refill_runs
    description: >
      One row per run of a studied person's fills of a drug, in which each fill comes while the one
      before is in use and lasts at least as long. Runs can overlap. A second fill on one day starts
      a run that is_duplicate.
  - name: drug_episodes
    description: >
      Unbroken use of an ingredient's systemic products in the disease cohort. One row per person,
      ingredient and episode.
    data_tests: [grain: {arguments: {columns: [person_id, ingredient_key, start_date]}}]
    columns:
      - name: stop_date
        description: The day on which gap_days have passed since the supply ran out.
      - name: last_fill_date
        description: The person's last fill of the ingredient, in any episode.
  - name: drug_spells
    description: >
      Stretches of time in which a fill of an ingredient is not a new use: from a start until the
      washout after it has passed, or for ever. One row per person, ingredient and start.
    data_tests: [grain: {arguments: {columns: [person_id, ingredient_key, start_date]}}]
  - name: drug_sets
    description: >
      One row per ingredient of each ATC level 4 class and group that can be tried.
    data_tests: [grain: {arguments: {columns: [level, drug_id, ingredient_key]}}]

unit_tests:
  - name: a_run_ends_when_the_gap_reaches_gap_days_or_a_fill_adds_nothing
    model: refill_runs
    given:
      - input: source('study', 'cohort_settings')
        rows: [{gap_days: 30}]
      - input: ref('cohort_fills')
        format: csv
        rows: |
          person_id,code_id,event_date,days_supply
          2,1,2021-02-10,10
          1,1,2021-02-09,10
          1,1,2021-01-01,10
          1,1,2021-01-01,5
          2,1,2021-01-01,10
          2,2,2021-02-11,90
          2,2,2021-02-12,1
    expect:
      format: csv
      rows: |
        person_id,start_date,stop_date,last_fill_date,is_duplicate
        1,2021-01-01,2021-02-05,2021-01-01,false
        1,2021-01-01,2021-03-21,2021-02-09,true
        2,2021-01-01,2021-02-10,2021-01-01,false
        2,2021-02-10,2021-03-22,2021-02-10,false
        2,2021-02-11,2021-06-11,2021-02-11,false
        2,2021-02-12,2021-03-15,2021-02-12,false

  - name: overlapping_runs_are_one_episode_and_eye_drops_start_none
    model: drug_episodes
    given:
      - input: ref('disease_cohort')
        rows: [{person_id: 1}, {person_id: 2}]
      - input: ref('classified_ingredients')
        rows: [{ingredient_key: 1, ingredient_id: a}]
      - input: ref('ingredients_taken')
        rows:
          - {code_id: 1, ingredient_id: a, is_systemic: false}
          - {code_id: 2, ingredient_id: a, is_systemic: true}
      - input: ref('refill_runs')
        format: csv
        rows: |
          person_id,code_id,start_date,stop_date
          1,1,2020-12-31,2021-02-09
          1,2,2021-01-01,2021-02-10
          1,2,2021-02-09,2021-03-21
          2,2,2021-01-01,2021-02-10
          2,2,2021-02-10,2021-03-22
    expect:
      format: csv
      rows: |
        person_id,start_date,stop_date,is_first
        1,2021-01-01,2021-03-21,true
        2,2021-01-01,2021-02-10,true
        2,2021-02-10,2021-03-22,false

  - name: a_fill_is_new_after_exactly_washout_days_without_supply
    model: drug_spells
    given:
      - input: source('study', 'cohort_settings')
        rows: [{gap_days: 5, washout_days: 20}]
      # The first supply lasts through 10 January, so the 11th to the 30th are 20 days without.
      - input: ref('drug_episodes')
        format: csv
        rows: |
          person_id,start_date,stop_date
          1,2021-01-01,2021-01-16
          1,2021-01-31,2021-02-15
          2,2021-01-01,2021-01-16
          2,2021-01-30,2021-02-14
    expect:
      format: csv
      rows: |
        person_id,start_date
        1,2021-01-01
        1,2021-01-31
        2,2021-01-01
