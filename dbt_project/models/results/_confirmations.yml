version: 2

models:
  - name: comparator_drugs
    description: >-
      The drugs that a screen drew comparators from, before the audit. One row per run, comparator
      strategy and drug.
    config:
      materialized: view
      tags: [screen]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, comparator, comparator_drug_id]}}]
    columns:
      - &run_id {name: run_id, data_type: varchar, description: "The run, as listed in `runs`."}
      - &comparator
        name: comparator
        data_type: varchar
        description: "The comparator strategy: pooled, same_class or named."
      - {name: comparator_drug_id, data_type: varchar, description: The ingredient's id.}
      - {name: comparator_drug_name, data_type: varchar, description: Its name.}

  - name: confirmations
    description: >-
      A screen's candidates, tested in the people held out from it. One row per run, level, drug and
      outcome.
    config: &mart
      materialized: view
      tags: [confirm]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, level, drug_id, outcome]}}]
    columns:
      - *run_id
      - {name: level, data_type: varchar, description: "What is tried, as in `effect_estimates`."}
      - {name: drug_id, data_type: varchar, description: The drug's id in the screen.}
      - {name: drug_name, data_type: varchar, description: The drug's name.}
      - {name: outcome, data_type: varchar, description: The outcome's name in the study.}
      - *comparator
      - {name: propensity_model, data_type: varchar, description: The model behind the weights.}
      - name: is_confirmed
        data_type: boolean
        description: Whether `holm_p_value` is below 0.05. See `holdout_openings` for how far that counts.
      - name: status
        data_type: varchar
        description: ok, or the reason that the estimate should not be believed.
      - name: n_users
        data_type: bigint
        meta: {count: people}
        description: Held-out users.
      - name: n_comparators
        data_type: bigint
        meta: {count: index_dates}
        description: Held-out index dates in the comparators' arm.
      - name: events_users
        data_type: bigint
        meta: {count: people, out_of: n_users, hidden_if: hides_n_users}
        description: Users with the event during follow-up.
      - name: events_comparators
        data_type: bigint
        meta: {count: index_dates, out_of: n_comparators, hidden_if: hides_n_comparators}
        description: Comparators with the event during follow-up.
      - name: risk_comparators
        data_type: double
        meta: {digits: 2}
        description: Adjusted risk in comparators at the end of follow-up.
      - name: risk_difference
        data_type: double
        description: Adjusted risk, users minus comparators, free of the winner's curse. Below 0 is a benefit.
      - {name: ci_lower, data_type: double, description: Lower 95% limit of the risk difference.}
      - {name: ci_upper, data_type: double, description: Upper 95% limit of the risk difference.}
      - name: adjusted_risk_difference
        data_type: double
        description: The risk difference, calibrated where negative controls allow.
      - {name: adjusted_ci_lower, data_type: double, description: Its lower 95% limit.}
      - {name: adjusted_ci_upper, data_type: double, description: Its upper 95% limit.}
      - name: one_sided_p_value
        data_type: double
        description: For a benefit. The larger of the plain and the calibrated one, and 1 unless the status is ok.
      - name: holm_p_value
        data_type: double
        description: That p-value, adjusted by Holm's method for the number of candidates.
      - name: trial_size
        data_type: double
        meta: {digits: 2}
        description: >-
          People that a randomised trial with two equal arms would need, for 80% power at a two-sided
          5% to find the adjusted risk difference. Null without a benefit.
      - name: screen_risk_difference
        data_type: double
        description: The screen's `adjusted_risk_difference`.

  - name: holdout_openings
    description: Every time that the people held out were analysed. One row per run of `confirm`.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id]}}]
    columns:
      - *run_id
      - {name: screen_run_id, data_type: varchar, description: The screen whose candidates were tested.}
      - name: holdout
        data_type: double
        meta: {exact: true}
        description: The share of people held out.
      - name: opening_number
        data_type: bigint
        meta: {exact: true}
        description: 1 for the study's first opening, and so on. Only the first is an independent test.
      - name: was_screened
        data_type: boolean
        description: Whether an earlier screen, with a smaller holdout or none, included some of these people.
      - name: changed_since_screen
        data_type: varchar
        description: Settings in which study.yml differed from the screen. The screen's were used.
      - name: changed_since_last_opening
        data_type: varchar
        description: Settings in which the tested protocol differs from the one tested before.
