version: 2

sources:
  - name: combined
    description: What `reindicate combine` writes. It reads published files, and needs no warehouse.
    config: {enabled: false}
    tables:
      - name: combined_estimates
        description: Written by `combine`. One row per run, outcome and drug that two databases or more tried.
        columns:
          - &run_id {name: run_id, data_type: varchar, description: "The run, as listed in `runs`."}
          - &level {name: level, data_type: varchar, description: "ingredient, class, group or combination."}
          - &drug_key {name: drug_key, data_type: varchar, description: The identity that links the drug across databases.}
          - {name: drug_name, data_type: varchar, description: Its name in the first database that has it.}
          - &outcome {name: outcome, data_type: varchar, description: The outcome's name.}
          - {name: verdict, data_type: varchar, description: "candidate, doubtful, harm, no_clear_effect or unreliable."}
          - {name: verdict_reason, data_type: varchar, description: "Why, in words."}
          - {name: direction, data_type: varchar, description: "benefit or harm, where the q-value is below fdr."}
          - {name: n_databases, data_type: bigint, description: "Databases whose estimates are pooled. With fewer than two, there are no figures."}
          - {name: n_replicating, data_type: bigint, description: "Those with a one-sided p below 0.05, in the pooled direction."}
          - {name: is_calibrated, data_type: boolean, description: Whether every pooled estimate is calibrated by negative controls.}
          - {name: risk_ratio, data_type: double, description: "The random-effects mean, users over comparators."}
          - {name: rr_ci_lower, data_type: double, description: Its lower 95% limit.}
          - {name: rr_ci_upper, data_type: double, description: Its upper 95% limit.}
          - {name: tau, data_type: double, description: "The standard deviation of the true log risk ratios (Paule-Mandel)."}
          - {name: i_squared, data_type: double, description: "The share of the estimates' spread that is beyond chance, from Cochran's Q."}
          - {name: heterogeneity_p_value, data_type: double, description: The p-value of Cochran's Q.}
          - {name: common_risk_ratio, data_type: double, description: The common-effect estimate.}
          - {name: common_ci_lower, data_type: double, description: Its lower 95% limit.}
          - {name: common_ci_upper, data_type: double, description: Its upper 95% limit.}
          - {name: p_value, data_type: double, description: "Of the common effect, two-sided."}
          - {name: q_value, data_type: double, description: "That p-value by Benjamini-Hochberg, with benefits and harms apart."}

      - name: database_estimates
        description: Written by `combine`. One row per row of `combined_estimates` and database that tried the drug.
        columns:
          - *run_id
          - *level
          - *drug_key
          - *outcome
          - &database {name: database, data_type: varchar, description: The database's name.}
          - &drug_id {name: drug_id, data_type: varchar, description: The drug's id there.}
          - &drug_name {name: drug_name, data_type: varchar, description: Its name there.}
          - {name: status, data_type: varchar, description: "ok, or the diagnostic that the trial failed."}
          - {name: verdict, data_type: varchar, description: The database's own verdict.}
          - {name: is_pooled, data_type: boolean, description: "Status ok, with a published risk ratio and interval."}
          - {name: is_calibrated, data_type: boolean, description: Whether this risk ratio is the calibrated one.}
          - {name: n_users, data_type: bigint, description: "Users, as the database published them."}
          - {name: risk_ratio, data_type: double, description: "Users over comparators, calibrated if the trial was."}
          - {name: rr_ci_lower, data_type: double, description: Its lower 95% limit.}
          - {name: rr_ci_upper, data_type: double, description: Its upper 95% limit.}

      - name: unmatched_drugs
        description: Written by `combine`. One row per run, database and drug that is not pooled.
        columns:
          - *run_id
          - *database
          - *level
          - *drug_id
          - *drug_name
          - {name: reason, data_type: varchar, description: "Why, in words."}
