version: 2

models:
  - name: new_uses
    config: {materialized: view}
    description: >
      Fills in the disease cohort that are a person's first of an ingredient, class or group, ever or
      after a washout. One row per person, drug and such fill.
    data_tests: [grain: {arguments: {columns: [person_id, level, drug_id, index_date]}}]
  - name: drug_starts
    description: >
      One row per person and drug in new_uses: their first eligible start, or else their first.
    data_tests: [grain: {arguments: {columns: [person_id, level, drug_id]}}]
    columns:
      - name: failed_rule
        description: The first rule of eligibility that the start fails; null when it is eligible.
  - name: combination_starts
    description: >
      Eligible starts of an ingredient that joins another still in use. One row per person and
      tried combination.
    data_tests: [grain: {arguments: {columns: [person_id, drug_id]}}]
  - name: exposures
    description: >
      Ingredients, classes and combinations that are tried or can be comparators. One row per
      exposure, ingredients first.
    data_tests: [grain: {arguments: {columns: [level, drug_id]}}]
  - name: exposure_ingredients
    description: >
      One row per exposure and ingredient of it that somebody filled. A combination's first
      ingredient has the lower covariate_id.
    data_tests: [grain: {arguments: {columns: [exposure_id, ingredient_id]}}]
  - name: index_dates
    description: >
      Eligible starts, with their baseline counts and follow-up. One row per person and exposure,
      numbered in order of person, date and exposure.
    data_tests: [grain: {arguments: {columns: [person_id, exposure_id]}}]
    columns:
      - name: n_visits
        description: Days with a diagnosis, from baseline_days before the index date through it.
      - name: n_recent_visits
        description: The same, from 30 days before.
      - name: n_fill_days
        description: Days with a fill in the baseline_days before the index date.
      - name: n_inpatient_days
        description: Days in hospital, from baseline_days before the index date through it.
      - name: follow_up_end
        description: Why follow-up ends, one of horizon, death, disenrolled and end_of_data.
      - name: days_until_stop
        description: Follow-up until the exposure is no longer in use.
      - name: protocol_days
        description: >
          Follow-up until the drug is stopped, or another of its ATC level 4 class is started.
