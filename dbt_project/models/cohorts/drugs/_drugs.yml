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
    data_tests: [grain: {arguments: {columns: [setting, term, pair, code_set_id, ingredient_key]}}]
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
