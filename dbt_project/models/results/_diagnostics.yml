version: 2

models:
  - name: trial_diagnostics
    description: Overlap, weights, power and remaining bias. One row per trial.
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
      - &run_id
        name: run_id
        data_type: varchar
        description: The run, as listed in `runs`.
      - &level
        name: level
        data_type: varchar
        description: "What is tried: ingredient, class or combination."
      - &drug_id
        name: drug_id
        data_type: varchar
        description: The ingredient's id, the ATC code of a class, or the ids of a combination.
      - &drug_name
        name: drug_name
        data_type: varchar
        description: The drug's name.
      - &outcome
        name: outcome
        data_type: varchar
        description: The outcome's name in the study.
      - &comparator
        name: comparator
        data_type: varchar
        description: "The comparator strategy: pooled, same_class or named."
      - &propensity_model
        name: propensity_model
        data_type: varchar
        description: "The model behind the weights: lstm, logistic or lstm_per_drug."
      - name: equipoise
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 2}
        description: Share of people with a preference score from 0.3 to 0.7.
      - name: effective_users
        data_type: double
        meta: {count: people, hidden_if: hides_trial_arms}
        description: Effective sample size of the weighted users.
      - name: effective_comparators
        data_type: double
        meta: {count: people, hidden_if: hides_trial_arms}
        description: Effective sample size of the weighted comparators.
      - name: max_weight_share_users
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 1}
        description: The largest weight's share of the users' total.
      - name: max_weight_share_comparators
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 1}
        description: The largest weight's share of the comparators' total.
      - name: max_abs_smd
        data_type: double
        meta: {hidden_if: hides_least_balanced, digits: 2}
        description: The largest standardised mean difference after weighting.
      - name: auc
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 2}
        description: How well the propensity score tells the arms apart.
      - name: weighted_auc
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 2}
        description: The same after weighting. 0.5 is ideal.
      - name: expected_auc
        data_type: double
        meta: {hidden_if: hides_trial_arms, digits: 2}
        description: The AUC to expect if the scores were the true probabilities.
      - name: minimum_detectable_risk_difference
        data_type: double
        meta: {hidden_if: hides_trial_events, digits: 2}
        description: The smallest effect that the trial has the power to find.
      - name: null_mean
        data_type: double
        meta: {hidden_if: hides_trial_arms}
        description: Mean bias in the negative controls, as a log risk ratio.
      - name: null_sd
        data_type: double
        meta: {hidden_if: hides_trial_arms}
        description: Standard deviation of that bias.
      - name: expected_absolute_systematic_error
        data_type: double
        meta: {hidden_if: hides_trial_arms}
        description: Expected size of the bias, as a log risk ratio.
      - name: n_negative_controls
        data_type: bigint
        meta: {exact: true}
        description: Negative controls that could be estimated.
      - name: n_eligible_comparators
        data_type: bigint
        meta: {count: index_dates, hidden_if: hides_trial_arms}
        description: Comparator index dates before sampling.

  - name: covariate_balance
    description: The key covariates and the most unbalanced ones. One row per trial and covariate.
    config: *mart
    data_tests: &balance_grain
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, domain, covariate]
    columns: &balance_columns
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: covariate
        data_type: varchar
        description: The covariate's name.
      - name: domain
        data_type: varchar
        description: The kind of covariate.
      - name: is_key
        data_type: boolean
        description: Whether it must be balanced by itself for the trial to be ok.
      - name: is_unbalanced
        data_type: boolean
        description: Whether it is unbalanced after weighting.
      - name: n_with_users
        data_type: bigint
        meta: {count: people, out_of: trial_n_users, hidden_if: hides_trial_arms, optional: true}
        description: Users who have a yes/no covariate.
      - name: n_with_comparators
        data_type: bigint
        meta: {count: index_dates, out_of: trial_n_comparators, hidden_if: hides_trial_arms, optional: true}
        description: Comparators who have a yes/no covariate.
      - name: mean_users
        data_type: double
        meta:
          hidden_if: hides_n_with_users or has_small_total is true
          share_of: &users_if_yes_or_no "if(n_with_users is null, null, trial_n_users)"
          # With three digits, every mean year would be 2010 or 2020.
          digits: &tenths_of_a_year "if(covariate = 'Calendar year', 5, 3)"
        description: Mean in users.
      - name: mean_comparators
        data_type: double
        meta:
          hidden_if: hides_n_with_comparators or has_small_total is true
          share_of: &comparators_if_yes_or_no "if(n_with_comparators is null, null, trial_n_comparators)"
          digits: *tenths_of_a_year
        description: Mean in comparators.
      - name: weighted_mean_users
        data_type: double
        meta:
          # Weighting makes the arms alike, so either weighted mean tells of both.
          hidden_if: &hides_either hides_n_with_users or hides_n_with_comparators or has_small_total is true
          share_of: *users_if_yes_or_no
          digits: *tenths_of_a_year
        description: Weighted mean in users.
      - name: weighted_mean_comparators
        data_type: double
        meta: {hidden_if: *hides_either, share_of: *comparators_if_yes_or_no, digits: *tenths_of_a_year}
        description: Weighted mean in comparators.
      - name: smd_before
        data_type: double
        meta: {hidden_if: *hides_either}
        description: Standardised mean difference before weighting.
      - name: smd_after
        data_type: double
        meta: {hidden_if: *hides_either}
        description: Standardised mean difference after weighting.

  - name: full_covariate_balance
    description: >-
      Every covariate whose balance is checked. One row per trial and covariate, for the primary
      `new_user` trials: all of them if there are up to 20, and otherwise those with p below 0.05.
    config: *mart
    data_tests: *balance_grain
    columns: *balance_columns

  - name: follow_up_summary
    description: >-
      How long an arm was followed, and why follow-up ended for those without the outcome. One row
      per `new_user` trial and arm.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, arm]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: arm
        data_type: varchar
        description: users or comparators.
      - name: lower_quartile_days
        data_type: double
        meta: &days {hidden_if: hides_trial_arms}
        description: A quarter of the arm was followed for this many days or fewer.
      - name: median_days
        data_type: double
        meta: *days
        description: The median days of follow-up.
      - name: upper_quartile_days
        data_type: double
        meta: *days
        description: Three quarters were followed for this many days or fewer.
      - name: n_reached_horizon
        data_type: bigint
        meta: &ending
          count: index_dates
          out_of: "if(arm = 'users', trial_n_users, trial_n_comparators)"
          # With the events they add up to the arm.
          hidden_if: hides_trial_arms or hides_trial_events
        description: Index dates followed for all of `follow_up_days`.
      - name: n_died
        data_type: bigint
        meta: *ending
        description: Those ended by a death that is not part of the outcome.
      - name: n_stopped
        data_type: bigint
        meta: *ending
        description: Those ended by stopping or switching, under on-treatment follow-up.
      - name: n_disenrolled
        data_type: bigint
        meta: *ending
        description: Those ended by leaving the data.
      - name: n_end_of_data
        data_type: bigint
        meta: *ending
        description: Those ended by the end of the data.

  - name: propensity_distribution
    description: How the preference score is spread. One row per trial, arm and bin.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, arm, bin_lower]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: arm
        data_type: varchar
        description: users or comparators.
      - name: n
        data_type: bigint
        meta: {count: index_dates, hidden_if: hides_trial_arms}
        description: Index dates in the bin.
      - name: bin_lower
        data_type: double
        meta: {exact: true}
        description: Lowest preference score of the bin.
      - name: bin_upper
        data_type: double
        meta: {exact: true}
        description: Highest preference score of the bin.
      - name: share
        data_type: double
        meta: &share_of_arm
          hidden_if: hides_n
          share_of: "if(arm = 'users', trial_n_users, trial_n_comparators)"
        description: The bin's share of the arm.
      - name: weighted_share
        data_type: double
        meta: *share_of_arm
        description: The bin's share of the weighted arm.

  - name: roc_curves
    description: How well the score tells the arms apart. One row per trial, curve and point.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, curve, false_positive_rate]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: curve
        data_type: varchar
        description: propensity, weighted or expected.
      - name: false_positive_rate
        data_type: double
        meta: {exact: true}
        description: Share of comparators above a threshold of the score.
      - name: true_positive_rate
        data_type: double
        meta: {hidden_if: hides_trial_arms, share_of: trial_n_users}
        description: Share of users above that threshold.

  - name: negative_control_estimates
    description: Effects on outcomes that no drug should change. One row per trial and control.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, negative_control]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: negative_control
        data_type: varchar
        description: The control's name in the study.
      - name: is_estimable
        data_type: boolean
        description: Whether it has enough events to inform the empirical null.
      - name: n_users
        data_type: bigint
        meta: {count: people}
        description: Index dates in the users' arm.
      - name: n_comparators
        data_type: bigint
        meta: {count: index_dates}
        description: Index dates in the comparators' arm. One person can have several.
      - name: events_users
        data_type: bigint
        meta: {count: people, out_of: n_users, hidden_if: hides_n_users}
        description: Users with the event during follow-up.
      - name: events_comparators
        data_type: bigint
        meta: {count: index_dates, out_of: n_comparators, hidden_if: hides_n_comparators}
        description: Comparators with the event during follow-up.
      - name: log_risk_ratio
        data_type: double
        meta: {hidden_if: hides_events_users or hides_events_comparators, digits: 2}
        description: Log risk ratio, users over comparators. Its true value is taken to be 0.
      - name: standard_error
        data_type: double
        meta: {hidden_if: hides_events_users or hides_events_comparators, digits: 2}
        description: Standard error of the log risk ratio.

  - name: comparator_pools
    description: What each pool of comparators is made of. One row per trial and comparator drug.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, comparator_drug_id]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: comparator_drug_id
        data_type: varchar
        description: The id of the drug that these comparators started.
      - name: comparator_drug_name
        data_type: varchar
        description: Its name.
      - name: n
        data_type: bigint
        meta: {count: index_dates}
        description: Comparator index dates on this drug.
      - name: weighted_share
        data_type: double
        meta: {hidden_if: hides_n or hides_trial_arms, share_of: trial_n_comparators}
        description: Their share of the weighted comparators.

  - name: attention
    description: Where the network looks in its users' histories. One row per run, drug, model, stream and label.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, propensity_model, kind, stream, position]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *propensity_model
      - name: kind
        data_type: varchar
        description: code, or time before the index date.
      - name: stream
        data_type: varchar
        description: "The network's input: diagnoses or prescriptions."
      - name: label
        data_type: varchar
        description: The code or span of time, in words.
      - name: position
        data_type: bigint
        meta: {exact: true}
        description: Order for display.
      - name: n_people
        data_type: bigint
        meta: {count: people}
        description: Users that it rests on.
      - name: attention_share
        data_type: double
        meta: {digits: 2}
        description: Share of the network's attention.

  - name: trial_exclusions
    description: >-
      Who was eligible but left out of a trial, for its flow diagram. One row per `new_user` trial.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: n_users_not_new
        data_type: bigint
        meta: {count: people}
        description: Eligible starters of the drug who had filled a `named` or `same_class` comparator.
      - name: n_users_prior_outcome
        data_type: bigint
        meta: {count: people}
        description: Of the rest, those who had had the outcome. The others are the trial's `n_users`.
      - name: n_comparators_left_out
        data_type: bigint
        meta: {count: index_dates}
        description: Sampled comparators whose drug is in `comparator_audit`.
      - name: n_comparators_prior_outcome
        data_type: bigint
        meta: {count: index_dates}
        description: Sampled comparators who had had the outcome. The others are its `n_comparators`.
