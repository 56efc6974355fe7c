models:
  - name: person
    description: >-
      One row per person with a year of birth and consistent records. person_id is the source's id
      where that is a whole number, else a stable hash of it.
    columns:
      - {name: person_id, data_tests: [unique, not_null]}
  - name: observation_period
    description: One row per person and unbroken period of enrolment within the data's window.
    data_tests: [grain: {arguments: {columns: [person_id, start_date]}}]
  - name: death
    description: >-
      One row per observed person who died. A death counts if it falls within death_grace_days of
      the end of their observation, and within the data.
    data_tests: [grain: {arguments: {columns: [person_id]}}]
  - name: condition_code
    description: >-
      One row per diagnosis code in the data and standard concept. Its group is AHRQ's CCS; else
      its first three characters; else, without an ICD code or equivalent, its concept.
    columns:
      - {name: condition_code_id, data_tests: [unique]}
  - name: icd_equivalents
    description: One row per concept recorded without an ICD code, and ICD code that it stands for.
  - name: observation
    description: One row per person, day and standard or source concept observed, diagnoses aside.
    config: {materialized: view}
  - name: condition_occurrence
    description: One row per person, day, condition code and setting; primary if on any such claim.
    config: {materialized: view}
  - name: concept_ancestor
    description: One row per concept in the data and ancestor, itself included.
  - name: procedure_occurrence
    description: One row per person, day and procedure code; inpatient if any such claim was.
    config: {materialized: view}
  - name: measurement
    description: One row per person, day, test in one unit, and value.
    config: {materialized: view}
  - name: inpatient_stay
    description: One row per person and day of admission.
  - name: ingredient
    description: One row per ingredient of the vocabulary, taken or not.
    columns:
      - {name: ingredient_id, data_tests: [unique]}
  - name: ingredient_class
    description: One row per ingredient and ATC code. Exactly one is each ingredient's primary.
  - name: atc
    description: One row per named ATC code, at any level.
  - name: drug_exposure
    description: >-
      One row per person, ingredient, day and is_systemic, without reversed fills. days_supply is
      the day's longest: at least 1, and at most 365 without an end date. is_reported is true where
      the patient's own word is all there is.
    config: {materialized: view}
  - name: cohort_entry
    description: One row per entry of a known person into a cohort that a criterion names.
    config: {materialized: view}
  - name: events
    description: >-
      One row per person, day and thing recorded, in every domain. is_inpatient, is_primary and
      value are null where they do not apply. Like the other tables of records it is a view of the
      claims, for everyone; the cohort models read cohort_events.
    config: {materialized: view}
  - name: event_codes
    description: >-
      What each domain's code_id in `events` stands for. Code sets match its ICD code or concept,
      and each group_id is a covariate. A diagnosis recorded as a concept alone has a row for each
      ICD code that it stands for.

unit_tests:
  - name: a_death_counts_through_the_last_day_of_grace_but_not_after_the_data_end
    model: death
    given:
      - input: source('source_settings', 'source_settings')
        rows: [{death_grace_days: 10}]
      - input: ref('observation_period')
        format: csv
        rows: |
          person_id,end_date
          1,2019-01-31
          1,2020-01-31
          2,2020-01-31
          3,2020-12-31
      - input: ref('person')
        format: csv
        rows: |
          person_id,death_date
          1,2020-02-10
          2,2020-02-11
          3,2021-01-01
    expect:
      format: csv
      rows: |
        person_id,is_counted
        1,true
        2,false
        3,false
