version: 2

models:
  - name: cohort_attrition
    config: {alias: attrition}
    description: >
      People, index dates and drugs left after each rule, in the order applied. One row per unit and
      rule. People and index dates are those of single ingredients.
    data_tests: [grain: {arguments: {columns: [unit, step]}}]
  - name: cohort_code_sets
    config: {alias: code_sets, materialized: view}
    description: What each code set is made of, for a run to store. One row per set and code or range.
  - name: cohort_comparator_drugs
    config: {alias: comparator_drugs, materialized: view}
    description: What the pools are drawn from, for a run to store. One row per strategy and drug.
  - name: cohort_code_set_matches
    config: {alias: code_set_matches}
    description: >
      How many people in the data each code set matches. One row per code set, and one per drug
      setting that has no effect; `problem` says what needs a look.
    data_tests: [grain: {arguments: {columns: [role, name, problem]}}]
  - name: cohort_profile
    description: >
      Histograms of the disease cohort's time in the database, time around diagnosis, time to each
      outcome and age at diagnosis. One row per panel, series and bin.
    data_tests: [grain: {arguments: {columns: [panel, series, bin_lower]}}]
