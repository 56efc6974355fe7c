version: 2

models:
  - name: preclinical_scores
    description: One row per run, disease, baseline and drug.
    config: &mart
      materialized: view
      tags: [preclinical]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, disease, baseline, drug_id]}}]
    columns:
      - name: run_id
        data_type: varchar
        description: The run.
      - name: disease
        data_type: varchar
        description: The disease.
      - name: baseline
        data_type: varchar
        description: chemical, targets, the name of a profile, predict or combined.
      - name: drug_id
        data_type: varchar
        description: The drug's identity in this run.
      - name: drug_name
        data_type: varchar
        description: The drug's name.
      - name: score
        data_type: double
        description: >-
          From 0 to 1, higher for a drug more like the treatments. Its own use plays no part.
      - name: rank
        data_type: bigint
        description: Its place by that score, from 1. Ties share the best place.
      - name: is_known
        data_type: boolean
        description: Whether it is a known treatment of the disease.
      - name: nearest_treatment
        data_type: varchar
        description: The other treatment that it is most like, if it is like any.
      - name: nearest_similarity
        data_type: double
        description: How alike they are, from 0 to 1.
      - name: nearest_basis
        data_type: varchar
        description: What they are alike in.

  - name: preclinical_validation
    description: One row per run, baseline, scope and K, from ten folds of drugs held out whole.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, baseline, scope, k]}}]
    columns:
      - name: run_id
        data_type: varchar
        description: The run.
      - name: baseline
        data_type: varchar
        description: A baseline, or popularity, which only counts each disease's treatments.
      - name: scope
        data_type: varchar
        description: >-
          own data (drugs that the baseline can score) or complete data (drugs that all can).
      - name: n_drugs
        data_type: bigint
        description: Drugs with a known use.
      - name: n_diseases
        data_type: bigint
        description: Their diseases.
      - name: n_pairs
        data_type: bigint
        description: Their known uses.
      - name: auc
        data_type: double
        description: Of known uses against all other pairs of those drugs and diseases.
      - name: n_ranked_diseases
        data_type: bigint
        description: Diseases with 10 or more treatments, which the figures below average over.
      - name: auc_within_disease
        data_type: double
        description: Of a disease's treatments against the other drugs.
      - name: k
        data_type: bigint
        description: How many drugs are taken from the top.
      - name: precision
        data_type: double
        description: The share of treatments among them.
      - name: chance
        data_type: double
        description: The precision of a random order.
