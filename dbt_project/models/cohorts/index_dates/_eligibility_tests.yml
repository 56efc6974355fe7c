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
            min_age: 40
            max_age: 70
            index_from: 2021-06-01
            index_to: 2021-06-30
      - &code_sets
        input: source('study', 'code_sets')
        rows: [{code_set_id: 0, role: exclusion}]
      - &ingredients
        input: ref('classified_ingredients')
        rows: [{ingredient_key: 1, ingredient_id: a}, {ingredient_key: 2, ingredient_id: b}]
      - &terms
        input: ref('drug_term_matches')
        rows: [{setting: eligibility.exclude_drugs, ingredient_key: 2}]
      - input: ref('drug_episodes')
        format: sql
        rows: |
          select range as person_id, 1 as ingredient_key, true as is_first,
              date '2021-06-01' + case range when 12 then -1 when 13 then 29 when 14 then 30 else 0 end
                  as start_date,
              start_date + 60 as stop_date, start_date as last_fill_date
          from range(1, 19)
      - input: ref('disease_cohort')
        format: sql
        rows: |
          select range as person_id,
              case range when 1 then '2021-06-01' when 2 then '2021-06-02' else '2020-01-01' end::date
                  as first_diagnosis_date
          from range(1, 19)
      - input: ref('observation_period')
        format: sql
        rows: |
          select range as person_id,
              date '2021-06-01' - case range when 3 then 365 when 4 then 364 else 999 end as start_date,
              date '2021-06-01' + case range when 5 then 1 when 6 then 0 else 999 end as end_date
          from range(1, 19)
      - input: ref('person')
        format: sql
        rows: |
          select range as person_id,
              2021 - case range
                  when 7 then 40 when 8 then 39 when 9 then 70 when 10 then 71 else 50
              end as year_of_birth
          from range(1, 19)
      - input: ref('code_set_events')
        rows:
          - {code_set_id: 0, person_id: 15, event_date: 2021-06-02}
          - {code_set_id: 0, person_id: 16, event_date: 2021-06-01}
      - input: ref('drug_exposure')
        rows:
          - {ingredient_id: b, person_id: 17, fill_date: 2021-06-02}
          - {ingredient_id: b, person_id: 18, fill_date: 2021-06-01}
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
        16,conditions
        17,
        18,drugs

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
      - input: ref('drug_episodes')
        format: csv
        rows: |
          person_id,ingredient_key,is_first,start_date,stop_date,last_fill_date
          1,1,true,2021-06-02,2021-09-01,2021-07-02
          2,1,true,2021-06-01,2021-09-01,2021-07-02
          3,1,true,2021-06-02,2021-09-01,2021-07-01
          4,1,true,2021-06-02,2021-09-01,2021-09-01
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
        rows: select range as person_id, 1950 as year_of_birth from range(5)
      - input: ref('code_set_events')
        rows: []
      - input: ref('drug_exposure')
        rows: []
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
