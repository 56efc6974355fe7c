version: 2

sources:
  - name: estimates
    description: What every run stored, before small counts are suppressed. Each table has the grain of its mart.
    tables:
      - name: runs
      - name: effect_estimates
      - name: trial_exclusions
      - name: trial_diagnostics
      - name: covariate_balance
      - name: risk_curves
      - name: propensity_distribution
      - name: roc_curves
      - name: secondary_estimates
      - name: subgroup_estimates
      - name: negative_control_estimates
      - name: comparator_pools
      - name: effects_over_time
      - name: comparator_audit
      - name: synergy_estimates
      - name: drug_members
      - name: attention
      - name: attrition
      - name: code_sets
      - name: code_set_matches
      - name: data_quality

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
          - {name: n_users, data_type: bigint}
          - {name: n_comparators, data_type: bigint, meta: {count: index_dates}}
          - {name: n_events, data_type: bigint, meta: {count: index_dates}}
          - {name: n_censored, data_type: bigint, meta: {count: index_dates}}
          - {name: has_short_follow_up, data_type: boolean}
          - {name: minimum_detectable_risk_difference, data_type: double}

models:
  - name: verdicts
    description: >-
      The only place where a verdict is decided, on exact values. One row per trial of a stored run.
    config: {materialized: view, schema: estimates}

  - name: trial_disclosure
    description: What each trial hides, which its other tables must not give away. One row per trial.
    config:
      materialized: ephemeral
