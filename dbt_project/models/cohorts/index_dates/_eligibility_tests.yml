version: 2

unit_tests:
  # Odd people meet a rule on its last day, and the next person misses it by one.
  - name: each_rule_of_eligibility_turns_on_its_boundary_day
    model: drug_starts
    given:
      - input: source('study', 'cohort_settings')
        rows:
          - requires_persistence: false
            baseline_days: 365
            sex: female
            min_age: 40
            max_age: 70
            index_from: 2021-06-01
            index_to: 2021-06-30
      - &code_sets
        input: source('study', 'code_sets')
        rows: [{code_set_id: 0, role: exclusion, last_day: 0}]
      - &no_sets {input: ref('drug_sets'), rows: []}
      - &ingredients
        input: ref('classified_ingredients')
        rows: [{ingredient_key: 1, ingredient_id: a}, {ingredient_key: 2, ingredient_id: b}]
      - &terms
        input: ref('drug_term_matches')
        rows: [{setting: eligibility.exclude_drugs, ingredient_key: 2}]
      - input: ref('new_uses')
        format: sql
        rows: |
          select range as person_id, 'ingredient' as level, 'a' as drug_id, 1 as ingredient_key,
              date '2021-06-01' + case range when 12 then -1 when 13 then 29 when 14 then 30 else 0 end
                  as index_date,
              index_date + 60 as stop_date, index_date as last_fill_date
          from range(1, 21)
      - input: ref('disease_cohort')
        format: sql
        rows: |
          select range as person_id,
              case range when 1 then '2021-06-01' when 2 then '2021-06-02' else '2020-01-01' end::date
                  as first_diagnosis_date
          from range(1, 21)
      - input: ref('observation_period')
        format: sql
        rows: |
          select range as person_id,
              date '2021-06-01' - case range when 3 then 365 when 4 then 364 else 999 end as start_date,
              date '2021-06-01' + case range when 5 then 1 when 6 then 0 else 999 end as end_date
          from range(1, 21)
      - input: ref('person')
        format: sql
        rows: |
          select range as person_id,
              2021 - case range
                  when 7 then 40 when 8 then 39 when 9 then 70 when 10 then 71 else 50
              end as year_of_birth,
              case range when 19 then 'M' when 20 then null else 'F' end as sex
          from range(1, 21)
      - input: ref('code_set_events')
        rows:
          - {code_set_id: 0, person_id: 15, event_date: 2021-06-02, confirms_date: 2021-06-02}
          - {code_set_id: 0, person_id: 16, event_date: 2021-06-01, confirms_date: 2021-06-01}
      - &taken {input: ref('ingredients_taken'), rows: [{code_id: 1, ingredient_id: b}]}
      - input: ref('cohort_fills')
        rows:
          - {code_id: 1, person_id: 17, event_date: 2021-06-02}
          - {code_id: 1, person_id: 18, event_date: 2021-06-01}
    expect:
      format: csv
      rows: |
        person_id,failed_rule
        1,
        2,diagnosis
        3,
        4,baseline
        5,
        6,follow_up
        7,
        8,age
        9,
        10,age
        11,
        12,calendar
        13,
        14,calendar
        15,
        16,code_set:0
        17,
        18,drugs
        19,sex
        20,sex

  - name: a_window_holds_both_its_ends_and_the_first_eligible_start_is_taken
    model: drug_starts
    given:
      - input: source('study', 'cohort_settings')
        rows: [{baseline_days: 10, washout_days: 100}]
      - input: source('study', 'code_sets')
        rows: [{code_set_id: 0, role: requirement, first_day: -30, last_day: -1}]
      - *ingredients
      - *terms
      - *no_sets
      - *taken
      - {input: ref('cohort_fills'), rows: []}
      - input: ref('new_uses')
        format: csv
        rows: |
          person_id,index_date
          1,2021-05-31
          2,2021-05-31
          3,2021-05-31
          4,2021-05-31
          5,2021-05-31
          6,2021-05-31
          1,2020-12-01
      - input: ref('disease_cohort')
        format: sql
        rows: select range as person_id, date '2020-01-01' as first_diagnosis_date from range(7)
      - input: ref('observation_period')
        format: sql
        rows: |
          select range as person_id, date '2022-01-01' as end_date,
              date '2021-05-31' - case range when 1 then 999 when 6 then 99 else 100 end as start_date
          from range(7)
      - input: ref('person')
        format: sql
        rows: select range as person_id, 1950 as year_of_birth, 'F' as sex from range(7)
      - input: ref('code_set_events')
        format: csv
        rows: |
          code_set_id,person_id,event_date,confirms_date
          0,1,2021-05-01,2021-05-01
          0,2,2021-04-30,2021-04-30
          0,3,2021-05-30,2021-05-30
          0,4,2021-05-31,2021-05-31
          0,5,2021-05-30,2021-04-30
    expect:
      format: csv
      rows: |
        person_id,index_date,failed_rule
        1,2021-05-31,
        2,2021-05-31,code_set:0
        3,2021-05-31,
        4,2021-05-31,code_set:0
        5,2021-05-31,code_set:0
        6,2021-05-31,baseline

  - name: liu2021_needs_a_start_after_the_diagnosis_and_persistent_use
    model: drug_starts
    given:
      - input: source('study', 'cohort_settings')
        rows:
          - starts_after_diagnosis_day: true
            requires_persistence: true
            baseline_days: 365
            persistence_days: 30
      - *code_sets
      - *ingredients
      - *terms
      - *no_sets
      - input: ref('new_uses')
        format: csv
        rows: |
          person_id,index_date,stop_date,last_fill_date
          1,2021-06-02,2021-09-01,2021-07-02
          2,2021-06-01,2021-09-01,2021-07-02
          3,2021-06-02,2021-09-01,2021-07-01
          4,2021-06-02,2021-09-01,2021-09-01
      - input: ref('disease_cohort')
        format: sql
        rows: select range as person_id, date '2021-06-01' as first_diagnosis_date from range(5)
      - input: ref('observation_period')
        format: sql
        rows: |
          select range as person_id, date '2020-01-01' as start_date, date '2022-01-01' as end_date
          from range(5)
      - input: ref('person')
        format: sql
        rows: select range as person_id, 1950 as year_of_birth, 'F' as sex from range(5)
      - input: ref('code_set_events')
        rows: []
      - *taken
      - {input: ref('cohort_fills'), rows: []}
    expect:
      format: csv
      rows: |
        person_id,failed_rule
        1,
        2,diagnosis
        3,persistence
        4,persistence

  - name: a_drug_joins_another_from_its_first_day_until_the_day_before_it_stops
    model: combination_starts
    given:
      - input: source('study', 'cohort_settings')
        rows:
          - requires_persistence: false
            tries_combinations: true
            tries_every_drug: true
            min_users: 2
            max_combinations: 1
      - *ingredients
      - *terms
      - input: ref('drug_starts')
        format: csv
        rows: |
          person_id,level,ingredient_key,index_date
          1,ingredient,2,2021-06-01
          2,ingredient,2,2021-06-01
          3,ingredient,2,2021-06-01
          4,ingredient,2,2021-06-01
          4,ingredient,1,2021-06-01
      - input: ref('drug_spells')
        format: csv
        rows: |
          person_id,ingredient_key,start_date
          4,1,2021-06-01
          4,2,2021-06-01
      - input: ref('drug_episodes')
        format: csv
        rows: |
          person_id,ingredient_key,is_first,start_date,stop_date
          1,1,true,2021-01-01,2021-06-02
          2,1,true,2021-01-01,2021-06-01
          3,1,true,2021-06-02,2021-09-01
          4,1,true,2021-06-01,2021-09-01
          4,2,true,2021-06-01,2021-09-01
    expect:
      rows: [{person_id: 1, drug_id: a+b}, {person_id: 4, drug_id: a+b}]

  - name: a_drug_with_exactly_min_users_is_tried
    model: exposures
    given:
      - input: source('study', 'cohort_settings')
        rows: [{min_users: 2, tries_ingredients: true, tries_every_drug: true}]
      - *ingredients
      - *terms
      - *no_sets
      - input: ref('atc')
        rows: []
      - input: ref('combination_starts')
        rows: []
      - input: ref('drug_starts')
        format: csv
        rows: |
          level,drug_id,failed_rule
          ingredient,a,
          ingredient,a,
          ingredient,b,
          ingredient,b,baseline
    expect:
      rows: [{drug_id: a, n_users: 2, is_tried: true}]
