version: 2

sources:
  - name: estimates
    schema: estimates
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
      - name: synergy_estimates
      - name: drug_members
      - name: attention
      - name: attrition
      - name: code_set_matches
      - name: data_quality

models:
  - name: trial_disclosure
    description: What each trial hides, which its other tables must not give away. One row per trial.
    config:
      materialized: ephemeral
