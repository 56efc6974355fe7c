version: 2

models:
  - name: candidate_evidence
    description: >-
      One row per disease and drug, with all the evidence of the newest run of each kind. Null is
      missing evidence, never evidence against.
    config: &mart
      materialized: view
      tags: [screen, literature, offlabel, preclinical]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [disease, position]}}]
    columns:
      - name: disease
        data_type: varchar
        description: >-
          The study's disease, an outcome of a prevention study, or another disease that a run
          sought drugs for.
      - name: position
        data_type: bigint
        description: The place in the disease's list, from 1.
      - name: tier
        data_type: varchar
        description: >-
          In order, candidate, doubtful, no_clear_effect, not_tried, unreliable_trial or harm. The
          trial's verdict alone decides it.
      - name: reason
        data_type: varchar
        description: Why the drug stands where it does.
      - name: level
        data_type: varchar
        description: ingredient, class or combination.
      - name: drug_key
        data_type: varchar
        description: The identity that links the drug across sources. It may change when sources do.
      - name: drug_id
        data_type: varchar
        description: The screen's id for the drug, or else that of another run.
      - name: drug_name
        data_type: varchar
        description: The drug's name.
      - name: verdict
        data_type: varchar
        description: The verdict of the trial that is shown.
      - name: is_candidate
        data_type: boolean
        description: Whether its trial made it a candidate. No other evidence can.
      - name: finding
        data_type: varchar
        description: >-
          For a benefit, already_indicated, indicated_for_outcome, known_off_label,
          repurposing_candidate or label_unknown.
      - name: outcome
        data_type: varchar
        description: The outcome whose trial is shown. A benefit comes first, then a harm.
      - name: status
        data_type: varchar
        description: ok, or why the trial should not be believed.
      - name: challenge
        data_type: varchar
        description: >-
          Whether a candidate held against its own class and with early outcomes left out.
      - name: n_users
        data_type: bigint
        description: New users in the trial.
      - name: risk_difference
        data_type: double
        description: Users minus comparators at the end of follow-up.
      - name: ci_lower
        data_type: double
        description: The lower end of its 95% interval.
      - name: ci_upper
        data_type: double
        description: The upper end of its 95% interval.
      - name: hazard_ratio
        data_type: double
        description: Users against comparators.
      - name: q_value
        data_type: double
        description: The trial's deciding value.
      - name: n_unbalanced_after
        data_type: bigint
        description: Covariates still unbalanced after weighting.
      - name: e_value
        data_type: double
        description: The strength of hidden confounding that would explain the effect away.
      - name: has_harm
        data_type: boolean
        description: Whether any of its trials shows a higher risk.
      - name: label_status
        data_type: varchar
        description: >-
          For the disease, approved, listed, off_label, contraindicated, failed, unconfirmed or
          not_listed. Null if the tables lack the drug or the disease.
      - name: indication
        data_type: varchar
        description: The tables' words for that use, or else for its use in an outcome.
      - name: literature_rank
        data_type: bigint
        description: Its place in the literature ranking, from 1.
      - name: n_literature_ranked
        data_type: bigint
        description: Drugs in that ranking.
      - name: literature_direction
        data_type: varchar
        description: Whether the abstracts say that it treats or causes the disease, or are unclear.
      - name: nearest_treatment
        data_type: varchar
        description: The known treatment of the disease that it is most like.
      - name: nearest_similarity
        data_type: double
        description: How alike they are, from 0 to 1.
      - name: nearest_basis
        data_type: varchar
        description: What they are alike in.
      - name: preclinical_score
        data_type: double
        description: The score of the combined pre-clinical baseline. Only its order has a meaning.
      - name: preclinical_rank
        data_type: bigint
        description: Its place by that score, from 1.
      - name: n_preclinical_ranked
        data_type: bigint
        description: Drugs with such a score.
      - name: offlabel_probability
        data_type: double
        description: The probability that it is being used for the disease.
      - name: n_supporting
        data_type: bigint
        description: >-
          How many of literature, likeness to a treatment and off-label use point to it. 0 if it is
          contraindicated, or said to cause the disease.
      - name: protocol
        data_type: varchar
        description: The screen's protocol.
      - name: screen_run_id
        data_type: varchar
        description: The screen that the trial is from.

  - name: trial_evidence
    description: One row per disease and tried drug, with the trial that speaks for it.
    config: {materialized: ephemeral}

  - name: supporting_evidence
    description: One row per disease and drug identity, with its evidence other than trials.
    config: {materialized: ephemeral}
