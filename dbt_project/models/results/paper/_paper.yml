version: 2

sources:
  - name: estimates
    description: The paper's evidence as stored. Each table has the grain of its mart.
    tables:
      - name: redraw_estimates
      - name: cohort_characteristics

models:
  - name: effect_summary
    description: >
      Table 1 of Liu et al. (2021), under either protocol. One row per trial. Under liu2021 the
      figures are means over the redraws.
    config: &mart
      materialized: view
      tags: [screen]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model]
    columns:
      - &run_id {name: run_id, data_type: varchar, description: "The run, as listed in `runs`."}
      - &level {name: level, data_type: varchar, description: "Ingredient, class or combination."}
      - &drug_id {name: drug_id, data_type: varchar, description: The drug's id.}
      - &drug_name {name: drug_name, data_type: varchar, description: The drug's name.}
      - &outcome {name: outcome, data_type: varchar, description: The outcome's name in the study.}
      - &comparator {name: comparator, data_type: varchar, description: The comparator strategy.}
      - &model {name: propensity_model, data_type: varchar, description: The model behind the weights.}
      - name: protocol
        data_type: varchar
        description: new_user, or liu2021, a reproduction whose design looks into the future.
      - {name: n_users, data_type: bigint, description: Users in the trial.}
      - {name: n_comparators, data_type: bigint, description: Comparators in the trial.}
      - &before
        name: n_unbalanced_before
        data_type: double
        description: Covariates with a standardised mean difference above 0.1 before weighting.
      - &after {name: n_unbalanced_after, data_type: double, description: The same after weighting.}
      - &covariates {name: n_covariates, data_type: double, description: Covariates checked.}
      - name: unbalanced_percent
        data_type: double
        description: Per cent of covariates left unbalanced.
      - &crude
        name: crude_risk_difference
        data_type: double
        description: Users' risk less comparators', before weighting.
      - &difference {name: risk_difference, data_type: double, description: The same after weighting.}
      - {name: q_value, data_type: double, description: The adjusted p-value.}
      - {name: verdict, data_type: varchar, description: As in `effect_estimates`.}
      - name: is_significant
        data_type: boolean
        description: Status ok and q_value below the study's fdr, for benefit or for harm.

  - name: redraw_estimates
    description: >
      Effects across the redraws of comparator drugs (Fig. 3). One row per liu2021 trial and redraw.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, redraw]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *model
      - {name: redraw, data_type: bigint, meta: {exact: true}, description: "The redraw, from 1."}
      - name: n_users
        data_type: bigint
        meta: {count: people, optional: true}
        description: Users.
      - name: n_comparators
        data_type: bigint
        meta: {count: index_dates, optional: true}
        description: Comparators in this redraw.
      - name: events_users
        data_type: bigint
        meta: {count: people, out_of: n_users, optional: true}
        description: Users with the event.
      - name: events_comparators
        data_type: bigint
        meta: {count: index_dates, out_of: n_comparators, optional: true}
        description: Comparators with the event.
      - name: person_years_users
        data_type: double
        meta: {digits: 2}
        description: Years that users were followed.
      - name: person_years_comparators
        data_type: double
        meta: {digits: 2}
        description: Years that comparators were followed.
      - name: risk_users
        data_type: double
        meta: {share_of: n_users}
        description: Weighted risk in users.
      - name: risk_comparators
        data_type: double
        meta: {share_of: n_comparators}
        description: Weighted risk in comparators.
      - {<<: *crude, meta: {digits: 2}}
      - *difference
      - {<<: *covariates, data_type: bigint, meta: {exact: true}}
      - {<<: *before, data_type: bigint, meta: {exact: true}}
      - {<<: *after, data_type: bigint, meta: {exact: true}}

  - name: best_balanced_covariates
    description: >
      Of the rows of covariate_balance that end balanced, the 20 that weighting improved most
      (Fig. 4). One row per trial and covariate.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, position]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *model
      - {name: position, data_type: bigint, description: 1 for the largest improvement.}
      - {name: covariate, data_type: varchar, description: The covariate's name.}
      - {name: domain, data_type: varchar, description: The kind of covariate.}
      - name: smd_before
        data_type: double
        description: Standardised mean difference before weighting, users less comparators.
      - {name: smd_after, data_type: double, description: The same after weighting.}

  - name: cohort_characteristics
    description: >
      Histograms of the disease cohort (Extended Data Fig. 1). One row per run, panel, series and bin.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, panel, series, bin_lower]}}]
    columns:
      - *run_id
      - name: panel
        data_type: varchar
        description: years_in_database, years_around_diagnosis, years_to_outcome or age_at_diagnosis.
      - name: series
        data_type: varchar
        description: By panel, all; before or after; the outcome; the sex.
      - {name: bin_lower, data_type: double, meta: {exact: true}, description: "The bin's lower end in years, included."}
      - {name: bin_upper, data_type: double, meta: {exact: true}, description: "Its upper end, not included."}
      - {name: n_people, data_type: bigint, meta: {count: people}, description: People in the bin.}
