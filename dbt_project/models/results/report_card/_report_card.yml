version: 2

sources:
  - name: estimates
    tables:
      - name: report_card
      - name: report_card_controls

models:
  - name: report_card
    description: >-
      What the screen finds when effects are planted in the study's own cohorts. One row per run,
      outcome, planted risk ratio and band of users.
    config: &mart
      materialized: view
      tags: [report_card]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, outcome, planted_risk_ratio, users]}}]
    columns:
      - &run_id
        name: run_id
        data_type: varchar
        description: The run.
      - name: outcome
        data_type: varchar
        description: The outcome.
      - name: planted_risk_ratio
        data_type: double
        meta: {exact: true}
        description: What the risk of a drug's users was multiplied by.
      - name: users
        data_type: varchar
        description: How many users these drugs have, as a band, or `any` for all the bands together.
      - name: n_drugs
        data_type: bigint
        meta: {exact: true}
        description: The drugs that it was planted in, which are those with no finding of their own.
      - name: n_found
        data_type: bigint
        meta: {exact: true}
        description: Those that then got the right verdict of candidate and harm.
      - name: power
        data_type: double
        description: Their share.
      - name: coverage
        data_type: double
        description: The share of `ok` trials whose 95% interval, calibrated if it can be, held the planted ratio.

  - name: report_card_controls
    description: >-
      The screen with a negative control as its outcome, where every finding is false. One row per
      run and control.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, negative_control]}}]
    columns:
      - *run_id
      - name: negative_control
        data_type: varchar
        description: The control.
      - name: n_trials
        data_type: bigint
        meta: {exact: true}
        description: The trials that passed their diagnostics and had enough events of it.
      - name: n_candidates
        data_type: bigint
        meta: {exact: true}
        description: Those called a candidate.
      - name: n_harms
        data_type: bigint
        meta: {exact: true}
        description: Those called a harm.
      - name: coverage
        data_type: double
        description: The share of 95% intervals that held a risk ratio of 1.
