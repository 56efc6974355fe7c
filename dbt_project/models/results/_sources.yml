version: 2

sources:
  - name: estimates
    description: What every run stored, exactly. Each table has the grain of its mart.
    tables:
      - name: runs
      - name: effect_estimates
      - name: outcome_groups
      - name: trial_exclusions
      - name: trial_diagnostics
      - name: covariate_balance
      - name: full_covariate_balance
      - name: follow_up_summary
      - name: risk_curves
      - name: propensity_distribution
      - name: roc_curves
      - name: secondary_estimates
      - name: subgroup_estimates
      - name: negative_control_estimates
      - name: comparator_pools
      - name: effects_over_time
      - name: comparator_audit
      - name: comparator_drugs
      - name: confirmations
      - name: holdout_openings
      - name: synergy_estimates
      - name: drug_members
      - name: attention
      - name: attrition
      - name: code_sets
      - name: code_set_matches
      - name: data_quality

  - name: publishing
    tables:
      - name: settings
        description: One row, with the study's `publish` settings when it was last published.
        columns:
          - {name: min_cell_count, data_type: bigint}
          - {name: round_to, data_type: bigint}
      - name: removed_runs
        description: One row per run that was removed, and so is never restored.
        columns:
          - {name: run_id, data_type: varchar}

  - name: dry_run
    description: Frames that are shown and never stored, so dbt has no table to read.
    config: {enabled: false}
    tables:
      - name: feasibility
        columns:
          - {name: level, data_type: varchar}
          - {name: drug_id, data_type: varchar}
          - {name: drug_name, data_type: varchar}
          - {name: outcome, data_type: varchar}
          - {name: comparator, data_type: varchar}
          - {name: n_users, data_type: bigint, meta: {count: people}}
          - {name: n_comparators, data_type: bigint, meta: {count: index_dates}}
          - {name: n_events, data_type: bigint, meta: {count: index_dates, out_of: n_users + n_comparators}}
          - {name: n_censored, data_type: bigint, meta: {count: index_dates}}
          - {name: has_short_follow_up, data_type: boolean}
          - name: minimum_detectable_risk_difference
            data_type: double
            meta: {hidden_if: hides_n_users or hides_n_comparators or hides_n_events, digits: 2}

models:
  - name: verdicts
    description: >-
      The only place where a verdict is decided, on exact values. One row per trial of a stored run.
    config: {materialized: view, schema: estimates}

  - name: disclosure_limits
    description: The threshold and rounding to apply to a run's rows. One row per run.
    config: {materialized: view, schema: publishing}

  - name: trial_arms
    description: A trial's exact sizes and what it hides, for its other tables' rules. One row per trial.
    config: {materialized: view, schema: publishing}
