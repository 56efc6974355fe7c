version: 2

models:
  - name: item_codes
    description: >
      The event codes that each item of a code set matches, whether it includes or excludes them.
      ICD ranges have no `item`, since a range that matches nothing is usual.
    data_tests:
      - grain:
          arguments: {columns: [criterion_id, item, is_excluded, domain, code_id, icd_version, code]}
  - name: checked_criteria
    description: >
      The study's criteria. One that asks for facts which the source never records stops the build.
    data_tests: [grain: {arguments: {columns: [criterion_id]}}]
  - name: criterion_units
    description: >
      One row per criterion with a limit or unit, and test in one unit. A test in several units, of
      which the criterion names none, stops the build.
    data_tests: [grain: {arguments: {columns: [criterion_id, code_id]}}]
  - name: diagnosis_groups
    description: >
      Under `outcomes: all`, one row per recorded diagnosis group. Each is a code set of its own,
      numbered after the study's, with the criterion of `all`.
    data_tests: [grain: {arguments: {columns: [code_set_id]}}]
  - name: code_set_members
    description: >
      One row per criterion and event code that it includes and does not exclude.
    data_tests: [grain: {arguments: {columns: [criterion_id, domain, code_id]}}]
  - name: code_set_people
    description: One row per code set of the study and person with a record in it, among everyone.
    data_tests: [grain: {arguments: {columns: [code_set_id, person_id]}}]
  - name: code_set_events
    description: >
      Days with a claim in one of the study's code sets. One row per code set, studied person and day.
    data_tests: [grain: {arguments: {columns: [code_set_id, person_id, event_date]}}]
    columns:
      - name: confirms_date
        description: >
          Set when this claim is in the code set's setting and completes an event under its rules:
          the latest day on which the claims that make the event can start.
  - name: disease_cohort
    description: >
      People with the disease. One row per person. In a study of everyone, the first day of
      enrolment stands in for the first diagnosis.
    data_tests: [grain: {arguments: {columns: [person_id]}}]

unit_tests:
  - name: a_range_holds_both_ends_in_its_own_version
    model: item_codes
    given:
      - input: source('vocabulary', 'concept')
        rows: []
      - input: source('vocabulary', 'concept_relationship')
        rows: []
      - input: source('study', 'code_set_items')
        format: csv
        rows: |
          criterion_id,icd_version,first_code,last_code,concept_id,includes_descendants,is_excluded
          0,9,410,414,,true,false
          0,9,4111,4111,,false,true
          0,9,E830,E830,,true,false
          0,,,,7,true,false
          0,,,,9,false,false
      - input: ref('concept_ancestor')
        rows:
          - {ancestor_concept_id: 7, descendant_concept_id: 8}
          - {ancestor_concept_id: 9, descendant_concept_id: 10}
      - input: ref('event_codes')
        format: csv
        rows: |
          domain,code_id,icd_version,code,concept_id
          diagnosis,1,9,4099,
          diagnosis,2,9,410,
          diagnosis,3,9,41499,
          diagnosis,4,9,415,
          diagnosis,5,9,4111,
          diagnosis,6,9,41110,
          diagnosis,7,10,E8300,
          diagnosis,8,,,8
          diagnosis,9,,,9
          diagnosis,10,,,10
          procedure,1,,410,
    expect:
      format: csv
      rows: |
        code_id,is_excluded
        2,false
        3,false
        5,false
        5,true
        6,false
        8,false
        9,false

  - name: an_exclusion_removes_a_concept_only_with_all_the_codes_that_it_stands_for
    model: code_set_members
    given:
      - {input: "source('study', 'criteria')", rows: [{criterion_id: 0, is_death: false}]}
      - {input: ref('criterion_units'), rows: []}
      - {input: ref('diagnosis_groups'), rows: []}
      - {input: ref('drug_term_matches'), rows: []}
      - {input: ref('classified_ingredients'), rows: []}
      - {input: ref('event_codes'), rows: []}
      - input: ref('item_codes')
        format: csv
        rows: |
          criterion_id,code_id,code,is_excluded
          0,1,I5089,false
          0,1,I5089,true
          0,2,I5089,false
          0,2,I5089,true
          0,2,I509,false
    expect:
      rows: [{code_id: 2}]

  - name: a_second_claim_confirms_only_on_a_later_day_in_the_setting_and_position
    model: code_set_events
    given:
      - input: ref('checked_criteria')
        format: csv
        rows: |
          criterion_id,min_claims,min_days_apart,is_inpatient_only,is_primary_only
          0,2,1,true,true
      - input: ref('code_set_members')
        format: csv
        rows: |
          criterion_id,domain,code_id
          0,diagnosis,1
          0,death,0
      - input: ref('cohort_events')
        format: csv
        rows: |
          domain,person_id,code_id,event_date,is_inpatient,is_primary
          diagnosis,1,1,2020-01-01,true,true
          diagnosis,1,1,2020-01-01,true,true
          diagnosis,1,1,2020-01-02,false,true
          diagnosis,1,1,2020-01-02,true,false
          diagnosis,1,1,2020-01-03,true,true
          death,2,0,2020-01-04,,
    expect:
      format: csv
      rows: |
        event_date,confirms_date
        2020-01-01,
        2020-01-02,
        2020-01-03,2020-01-01
        2020-01-04,2020-01-04

  - name: a_result_at_a_limit_is_neither_above_nor_below_it
    model: code_set_events
    given:
      - input: ref('checked_criteria')
        rows: [{criterion_id: 0, min_claims: 1, above: 7, below: 9}]
      - input: ref('code_set_members')
        rows: [{criterion_id: 0, domain: measurement, code_id: 1}]
      - input: ref('cohort_events')
        format: csv
        rows: |
          domain,code_id,person_id,value
          measurement,1,1,7
          measurement,1,2,7.1
          measurement,1,3,8.9
          measurement,1,4,9
    expect:
      rows: [{person_id: 2}, {person_id: 3}]

  - name: the_disease_dates_from_its_first_confirming_claim
    model: disease_cohort
    given:
      - input: source('study', 'cohort_settings')
        rows: [{is_everyone: false}]
      - input: source('study', 'code_sets')
        rows: [{code_set_id: 0, role: outcome}, {code_set_id: 1, role: disease}]
      - input: ref('observation_period')
        rows: [{person_id: 2, start_date: 2019-01-01}]
      - input: ref('code_set_events')
        format: csv
        rows: |
          code_set_id,person_id,event_date,confirms_date
          0,1,2019-12-30,2019-12-30
          1,1,2019-12-31,
          1,1,2020-01-01,2019-12-31
          1,1,2020-01-02,2020-01-01
    expect:
      rows: [{person_id: 1, first_diagnosis_date: 2020-01-01}]
