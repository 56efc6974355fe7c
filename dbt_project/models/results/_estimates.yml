version: 2

models:
  - name: effect_estimates
    description: The emulated trials. One row per run, level, drug, outcome, comparator and propensity model.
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
      - name: database
        data_type: varchar
        meta: {derived: true}
        description: "`source.name`, or else the study's name."
      - name: disease
        data_type: varchar
        meta: {derived: true}
        description: The study's disease, or `everyone`.
      - name: follow_up_days
        data_type: bigint
        meta: {derived: true, exact: true}
        description: The day after the index date at which risks are compared.
      - name: protocol
        data_type: varchar
        description: The study's `design.protocol`.
      - name: estimand
        data_type: varchar
        description: "Whose effect this is: att (the users), ate (both arms) or overlap."
      - name: is_primary
        data_type: boolean
        description: Uses the study's first comparator strategy and first propensity model.
      - &is_first_pass
        name: is_first_pass
        data_type: boolean
        description: "Under `outcomes: all`: it was not refitted in full, so it can be no candidate or harm."
      - name: verdict
        data_type: varchar
        meta: {derived: true}
        description: candidate, doubtful, harm, no_clear_effect or unreliable. Decided on exact values.
      - name: verdict_reason
        data_type: varchar
        meta: {derived: true}
        description: Why, in words.
      - name: direction
        data_type: varchar
        description: benefit or harm, where the status is ok and the q-value is below the study's fdr.
      - &status
        name: status
        data_type: varchar
        description: ok, or the reason that the estimate should not be believed.
      - &n_users
        name: n_users
        data_type: bigint
        meta: {count: people}
        description: Index dates in the users' arm.
      - &n_comparators
        name: n_comparators
        data_type: bigint
        meta: {count: index_dates}
        description: Index dates in the comparators' arm. One person can have several.
      - &events_users
        name: events_users
        data_type: bigint
        meta: {count: people, out_of: n_users, hidden_if: hides_n_users}
        description: Users with the event during follow-up.
      - &events_comparators
        name: events_comparators
        data_type: bigint
        meta: {count: index_dates, out_of: n_comparators, hidden_if: hides_n_comparators}
        description: Comparators with the event during follow-up.
      - &person_years_users
        name: person_years_users
        data_type: double
        meta: {digits: "if(n_users < 1000, 2, 3)"}
        description: Years that users were followed until the event or the end, unweighted.
      - &person_years_comparators
        name: person_years_comparators
        data_type: double
        meta: {digits: "if(n_comparators < 1000, 2, 3)"}
        description: Years that comparators were followed until the event or the end, unweighted.
      - &risk_users
        name: risk_users
        data_type: double
        meta: {digits: "if(n_users < 1000, 2, 3)"}
        description: Adjusted risk in users at the end of follow-up.
      - &risk_comparators
        name: risk_comparators
        data_type: double
        meta: {digits: "if(n_comparators < 1000, 2, 3)"}
        description: Adjusted risk in comparators at the end of follow-up.
      - &risk_difference
        name: risk_difference
        data_type: double
        description: Adjusted risk, users minus comparators. Below 0 is a benefit.
      - &standard_error
        name: standard_error
        data_type: double
        description: Standard error of the risk difference.
      - &ci_lower
        name: ci_lower
        data_type: double
        description: Lower 95% limit of the risk difference.
      - &ci_upper
        name: ci_upper
        data_type: double
        description: Upper 95% limit of the risk difference.
      - &p_value
        name: p_value
        data_type: double
        description: Two-sided, uncalibrated and not adjusted for multiple trials.
      - &q_value
        name: q_value
        data_type: double
        description: "The deciding value: Benjamini-Hochberg, calibrated when negative controls allow."
      - name: calibrated_p_value
        data_type: double
        description: The p-value against the negative controls' empirical null.
      - name: adjusted_risk_difference
        data_type: double
        description: The risk difference that the q-value tests, calibrated where the trial is.
      - name: adjusted_ci_lower
        data_type: double
        description: Its lower limit, widened for the number of trials. It excludes 0 exactly when `direction` is set.
      - name: adjusted_ci_upper
        data_type: double
        description: Its upper limit.
      - name: shrunk_risk_ratio
        data_type: double
        description: The risk ratio pulled towards 1 by empirical Bayes, across the screen's drugs. Plan a trial on this.
      - name: crude_risk_difference
        data_type: double
        meta: {digits: 2}
        description: The risk difference with no adjustment.
      - name: iptw_risk_difference
        data_type: double
        meta: {digits: 2}
        description: The risk difference from the propensity weights alone.
      - &hazard_ratio
        name: hazard_ratio
        data_type: double
        description: From a weighted Cox model, users over comparators.
      - &hr_ci_lower
        name: hr_ci_lower
        data_type: double
        description: Lower 95% limit of the hazard ratio.
      - &hr_ci_upper
        name: hr_ci_upper
        data_type: double
        description: Upper 95% limit of the hazard ratio.
      - name: risk_ratio
        data_type: double
        # A meta-analysis takes the standard error from the limits, which are close in a large trial.
        meta: &ratio_digits {digits: "if(least(events_users, events_comparators) < 1000, 3, 4)"}
        description: Adjusted risk, users over comparators.
      - name: rr_ci_lower
        data_type: double
        meta: *ratio_digits
        description: Lower 95% limit of the risk ratio.
      - name: rr_ci_upper
        data_type: double
        meta: *ratio_digits
        description: Upper 95% limit of the risk ratio.
      - name: calibrated_risk_ratio
        data_type: double
        meta: *ratio_digits
        description: The risk ratio less the bias that negative controls show.
      - name: calibrated_ci_lower
        data_type: double
        meta: *ratio_digits
        description: Lower 95% limit of the calibrated risk ratio.
      - name: calibrated_ci_upper
        data_type: double
        meta: *ratio_digits
        description: Upper 95% limit of the calibrated risk ratio.
      - &e_value
        name: e_value
        data_type: double
        description: How strong a hidden confounder must be, as a risk ratio, to explain the estimate.
      - name: e_value_ci
        data_type: double
        description: The same, to move the interval to no effect.
      - name: n_covariates
        data_type: bigint
        meta: {exact: true}
        description: Covariates whose balance was checked.
      - name: n_unbalanced_before
        data_type: bigint
        meta: {exact: true}
        description: Covariates unbalanced before weighting.
      - name: n_unbalanced_after
        data_type: bigint
        meta: {exact: true}
        description: Covariates unbalanced after weighting.
      - name: is_candidate
        data_type: boolean
        meta: {derived: true}
        description: Whether the verdict is candidate.
      - &is_calibrated
        name: is_calibrated
        data_type: boolean
        description: Whether the q-value is calibrated on negative controls.
      - &has_unequal_loss
        name: has_unequal_loss
        data_type: boolean
        description: Whether the arms lose enrolment at different rates.
      - &challenge
        name: challenge
        data_type: varchar
        description: "For primary benefits, against their own class and with a lag: held, failed or not_challenged."
      - name: class_challenge
        data_type: varchar
        description: The challenge against its own class alone.
      - name: lag_challenge
        data_type: varchar
        description: The challenge with a lag alone.
      - name: calibration
        data_type: varchar
        description: screen (learnt from all drugs) or trial (its own controls only widen the interval).
      - name: pool_audit
        data_type: varchar
        description: "For `pooled`: passed, not_audited, mostly_flagged, or like_other_drugs for a finding that does not stand out."
      - name: time_course
        data_type: varchar
        description: "For a benefit or harm: lasts, fades or untested. Null for an `acute` outcome."
      - name: own_indication
        data_type: varchar
        description: >-
          The outcome is what the drug is given for: listed (by the drug tables) or apparent (in the claims).
          For a named outcome, only a harm is marked.
      - name: mortality
        data_type: varchar
        description: higher or lower, where users' risk of death clearly differs from their comparators', and from the typical drug's.
      - name: failed_analyses
        data_type: varchar
        description: The side analyses whose arithmetic failed, if any.
      - name: status_detail
        data_type: varchar
        description: What set the status, in words.

  - name: candidates
    description: The drugs that seem to help. One row per trial whose verdict is candidate.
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
      - name: candidate_rank
        data_type: bigint
        description: Position among the outcome's candidates, by q-value.
      - *n_users
      - *risk_difference
      - *ci_lower
      - *ci_upper
      - *q_value
      - *hazard_ratio
      - *hr_ci_lower
      - *hr_ci_upper
      - *e_value
      - *is_calibrated
      - *has_unequal_loss
      - *challenge

  - name: pair_rankings
    description: >-
      Outcomes ranked for each drug, and drugs for each outcome. One row per primary trial. Candidates come
      first, harms and unreliable trials last, and otherwise the strongest evidence of benefit leads.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, level, drug_id, outcome]}}]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - name: rank_for_drug
        data_type: bigint
        description: The outcome's position among this drug's outcomes.
      - name: rank_for_outcome
        data_type: bigint
        description: The drug's position among this outcome's drugs.
      - name: verdict
        data_type: varchar
        description: As in `effect_estimates`.
      - *is_first_pass
      - name: risk_ratio
        data_type: double
        description: Users over comparators, calibrated where the trial is. Null for an unreliable trial.
      - name: adjusted_risk_difference
        data_type: double
        description: As in `effect_estimates`.
      - *q_value

  - name: outcome_groups
    description: "Under `outcomes: all`, one row per run and diagnosis group that had enough events."
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, group_id]}}]
    columns:
      - *run_id
      - *outcome
      - name: group_id
        data_type: varchar
        description: Its CCS group, such as `ccs:108`, or else its ICD category or OMOP concept.
      - name: is_screened
        data_type: boolean
        description: False for the disease's own group.
      - name: n_people_with_event
        data_type: bigint
        meta: {count: people}
        description: People with its event in the follow-up of some index date.

  - name: secondary_estimates
    description: Sensitivity analyses and competing events. One row per trial and analysis.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, analysis]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: analysis
        data_type: varchar
        description: >-
          death, outcome_or_death, loss_of_enrolment, per_protocol or intention_to_treat, lagged, same_class, or whole_pool
          (before the audit of the pool). Runs of release 0.1 have without_harmful_comparators.
      - *status
      - *n_users
      - *n_comparators
      - *events_users
      - *events_comparators
      - *person_years_users
      - *person_years_comparators
      - {<<: *risk_users, meta: {share_of: n_users}}
      # Any finer, and it would give the users' events when added to the risk difference.
      - {<<: *risk_comparators, meta: {share_of: &smaller_arm "least(n_users, n_comparators)"}}
      - {<<: *risk_difference, meta: {digits: 2}}
      - {<<: *standard_error, meta: {digits: 2}}
      - {<<: *ci_lower, meta: {digits: 2}}
      - {<<: *ci_upper, meta: {digits: 2}}
      - {<<: *p_value, meta: {digits: 2}}

  - name: subgroup_estimates
    description: Effects by sex and age band. One row per trial and subgroup.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, dimension, subgroup]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: dimension
        data_type: varchar
        description: sex or age.
      - name: subgroup
        data_type: varchar
        description: The sex or age band.
      - *status
      - *n_users
      - *n_comparators
      - *events_users
      - *events_comparators
      - *person_years_users
      - *person_years_comparators
      - {<<: *risk_users, meta: {share_of: n_users}}
      - {<<: *risk_comparators, meta: {share_of: *smaller_arm}}
      - {<<: *risk_difference, meta: {digits: 2}}
      - {<<: *standard_error, meta: {digits: 2}}
      - {<<: *ci_lower, meta: {digits: 2}}
      - {<<: *ci_upper, meta: {digits: 2}}
      - {<<: *p_value, meta: {digits: 2}}

  - name: risk_curves
    description: Cumulative risk on a coarse grid of days. One row per trial, arm and day.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, arm, day]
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
      - name: day
        data_type: bigint
        meta: {exact: true}
        description: Days since the index date.
      - name: n_at_risk
        data_type: bigint
        meta: {count: index_dates, hidden_if: hides_trial_arms}
        description: People still followed and free of the outcome.
      - name: n_events
        data_type: bigint
        meta:
          count: index_dates
          out_of: &arm_size "if(arm = 'users', trial_n_users, trial_n_comparators)"
          hidden_if: hides_trial_events
        description: Events up to this day.
      - name: risk
        data_type: double
        meta: {share_of: *arm_size, hidden_if: hides_n_events}
        description: Weighted cumulative risk.
      - name: ci_lower
        data_type: double
        meta: {share_of: *arm_size, hidden_if: hides_n_events}
        description: Lower 95% limit of the risk.
      - name: ci_upper
        data_type: double
        meta: {share_of: *arm_size, hidden_if: hides_n_events}
        description: Upper 95% limit of the risk.

  - name: effects_over_time
    description: >-
      Hazard ratios among the people of both arms who are still on their drug. One row per trial and period.
    config: *mart
    data_tests:
      - grain:
          arguments:
            columns: [run_id, level, drug_id, outcome, comparator, propensity_model, period]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - name: period
        data_type: varchar
        description: early (the first quarter of follow-up), middle, or late (its second half).
      - name: first_day
        data_type: bigint
        meta: {exact: true}
        description: The period's first day after the index date.
      - name: last_day
        data_type: bigint
        meta: {exact: true}
        description: Its last day.
      - *n_users
      - *n_comparators
      - *events_users
      - *events_comparators
      - *person_years_users
      - *person_years_comparators
      - {<<: *hazard_ratio, meta: {digits: 2}}
      - {<<: *hr_ci_lower, meta: {digits: 2}}
      - {<<: *hr_ci_upper, meta: {digits: 2}}
      - name: calibrated_hazard_ratio
        data_type: double
        meta: {digits: 2}
        description: The hazard ratio, calibrated as the trial is.
      - name: calibrated_ci_lower
        data_type: double
        meta: {digits: 2}
        description: Its lower 95% limit.
      - name: calibrated_ci_upper
        data_type: double
        meta: {digits: 2}
        description: Its upper 95% limit.

  - name: comparator_audit
    description: The drugs left out of an outcome's pooled comparators. One row per run, outcome, model and drug.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, drug_id, outcome, propensity_model]}}]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *propensity_model
      - name: reason
        data_type: varchar
        description: The drug evidently raises or lowers the outcome, or foretells it (its effect fades).

  - name: synergy_estimates
    description: Each combination against its parts. One row per run, pair, outcome and propensity model.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, level, drug_id, outcome, propensity_model]}}]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *propensity_model
      - *status
      - name: first_drug_name
        data_type: varchar
        description: The pair's first ingredient.
      - name: second_drug_name
        data_type: varchar
        description: The pair's second ingredient.
      - name: risk_combination
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on both.
      - name: risk_first_alone
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on the first alone.
      - name: risk_second_alone
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on the second alone.
      - name: risk_neither
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on neither.
      - name: risk_difference_vs_first
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on both minus risk on the first alone.
      - name: risk_difference_vs_second
        data_type: double
        meta: {hidden_if: hides_pair, digits: 2}
        description: Risk on both minus risk on the second alone.
      - name: interaction_ratio
        data_type: double
        meta: {hidden_if: hides_pair}
        description: Below 1, the pair lowers the hazard more than its parts multiplied.
      - name: ci_lower
        data_type: double
        meta: {hidden_if: hides_pair}
        description: Lower 95% limit of the interaction ratio.
      - name: ci_upper
        data_type: double
        meta: {hidden_if: hides_pair}
        description: Upper 95% limit of the interaction ratio.
      - {<<: *p_value, meta: {hidden_if: hides_pair}}
      - name: q_value
        data_type: double
        meta: {hidden_if: hides_pair}
        description: The p-value adjusted for the number of pairs.
      - name: is_synergistic
        data_type: boolean
        description: Whether the pair does significantly better than its parts.

  - name: drug_members
    description: The ingredients of classes and combinations. One row per run, drug and ingredient.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, level, drug_id, ingredient_id]}}]
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - name: ingredient_id
        data_type: varchar
        description: A member's id.
      - name: ingredient_name
        data_type: varchar
        description: Its name.

  - name: arm_counts
    description: >-
      A trial's counts as `effect_estimates` publishes them, in a view that is quicker to plan. One row
      per trial.
    config: {materialized: view, schema: publishing}
    columns:
      - *run_id
      - *level
      - *drug_id
      - *drug_name
      - *outcome
      - *comparator
      - *propensity_model
      - *n_users
      - *n_comparators
      - *events_users
      - *events_comparators
