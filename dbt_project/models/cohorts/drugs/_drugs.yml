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
  - name: an_episode_ends_when_the_gap_reaches_gap_days_and_eye_drops_start_none
    model: drug_episodes
    given:
      - input: source('study', 'cohort_settings')
        rows: [{gap_days: 30}]
      - input: ref('disease_cohort')
        rows: [{person_id: 1}, {person_id: 2}]
      - input: ref('classified_ingredients')
        rows: [{ingredient_key: 1, ingredient_id: a}]
      - input: ref('drug_exposure')
        format: csv
        rows: |
          person_id,ingredient_id,fill_date,days_supply,is_systemic
          1,a,2020-12-31,10,false
          1,a,2021-01-01,10,true
          1,a,2021-02-09,10,true
          2,a,2021-01-01,10,true
          2,a,2021-02-10,10,true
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
