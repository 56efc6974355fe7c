version: 2

unit_tests:
  - name: baseline_counts_and_follow_up_turn_on_their_boundary_days
    model: index_dates
    given:
      - input: source('study', 'cohort_settings')
        rows: [{censors_at_disenrolment: true, baseline_days: 365, follow_up_days: 100}]
      - input: ref('observation_period')
        rows: [{end_date: 2021-09-09}]
      - input: ref('combination_starts')
        rows: []
      - input: ref('exposures')
        format: sql
        rows: select 0 as exposure_id, 'ingredient' as level, 'a' as drug_id, [1] as ingredient_keys
      - input: ref('classified_ingredients')
        rows: [{ingredient_key: 1, class_code: C10AA}, {ingredient_key: 2, class_code: C10AA}]
      - input: ref('drug_starts')
        format: csv
        rows: |
          person_id,level,drug_id,index_date,enrolled_until,stop_date
          1,ingredient,a,2021-06-01,2021-09-09,2021-07-01
          2,ingredient,a,2021-06-01,2021-09-08,2022-01-01
          3,ingredient,a,2021-06-02,2021-09-09,2022-01-01
          4,ingredient,a,2021-05-31,2021-09-08,2022-01-01
          5,ingredient,a,2021-05-30,2021-09-08,2022-01-01
          6,ingredient,a,2021-05-31,2021-09-01,2022-01-01
          7,ingredient,a,2021-05-31,2021-09-01,2022-01-01
          8,ingredient,a,2021-05-31,2021-07-01,2022-01-01
      - input: ref('person')
        format: sql
        rows: select range as person_id, 'F' as sex from range(1, 9)
      - input: ref('death')
        format: csv
        rows: |
          person_id,death_date,observed_until,is_counted
          4,2021-09-08,2021-09-08,true
          5,2021-09-08,2021-09-08,true
          6,2021-09-07,2021-09-01,true
          7,2021-09-07,2021-09-01,false
          8,2021-09-07,2021-09-01,true
      - input: ref('drug_episodes')
        rows:
          - {person_id: 1, ingredient_key: 2, start_date: 2021-06-01}
          - {person_id: 2, ingredient_key: 2, start_date: 2021-06-02}
      - input: ref('cohort_events')
        format: sql
        rows: |
          select 'diagnosis' as domain, 1 as person_id,
              date '2021-06-01' + unnest([-366, -365, -31, -30, 0, 0, 1]) as event_date
          union all
          select 'drug', 1, date '2021-06-01' + unnest([-366, -365, -1, -1, 0])
      - input: ref('inpatient_stay')
        rows:
          - {person_id: 1, start_date: 2020-05-20, end_date: 2020-06-01}
          - {person_id: 1, start_date: 2021-05-31, end_date: 2021-06-09}
    expect:
      format: csv
      rows: |
        person_id,n_visits,n_recent_visits,n_fill_days,n_inpatient_days,follow_up_days,follow_up_end,protocol_days
        1,4,2,2,3,100,horizon,30
        2,0,0,0,0,99,disenrolled,1
        3,0,0,0,0,99,end_of_data,99
        4,0,0,0,0,100,death,100
        5,0,0,0,0,100,horizon,100
        6,0,0,0,0,99,death,99
        7,0,0,0,0,93,disenrolled,93
        8,0,0,0,0,31,disenrolled,31
