version: 2

sources:
  - name: estimates
    description: What every off-label run stored, exactly.
    tables:
      - name: offlabel_pairs
      - name: offlabel_ablation
      - name: offlabel_summary

models:
  - name: offlabel_pairs
    description: >
      How likely a drug is to be in use for an indication. One row per run and pair that is a known
      use or is co-mentioned in `offlabel.min_patients` people.
    config: &mart
      schema: marts
      materialized: view
      tags: [offlabel]
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
    data_tests: [grain: {arguments: {columns: [run_id, drug_id, indication_id]}}]
    columns:
      - &run_id {name: run_id, data_type: varchar, description: The run.}
      - &source {name: evidence_source, data_type: varchar, description: "notes or claims."}
      - &drug_id {name: drug_id, data_type: varchar, description: The ingredient's id in the lexicon or claims.}
      - &drug_name {name: drug_name, data_type: varchar, description: The ingredient.}
      - &indication_id {name: indication_id, data_type: varchar, description: The indication's id in the lexicon or the known uses.}
      - &indication_name {name: indication_name, data_type: varchar, description: The indication.}
      - &probability
        name: probability
        data_type: double
        meta: {hidden_if: 'false', digits: 4}
        description: That the drug is used for the indication, were one pair in five a use.
      - name: label_status
        data_type: varchar
        description: >
          approved (or listed without a status), known, subtype_of_approved, subtype_of_known,
          broader_than_known, related_to_known (a known use in other words) or unlisted.
      - &direction
        name: direction
        data_type: varchar
        description: >
          What notes that name both say: treats, causes or unclear. It is read for likely unlisted
          pairs and some approved ones, and never from claims.
      - name: is_finding
        data_type: boolean
        description: >
          Unlisted, at least `offlabel.min_probability`, and borne out by the notes or claims.
      - &severity {name: severity, data_type: double, meta: {exact: true}, description: "The drug's value in `offlabel.severity`."}
      - &n_patients {name: n_patients, data_type: bigint, meta: {count: people}, description: People with a co-mention. Null if few.}
      - &n_drug_patients
        name: n_drug_patients
        data_type: bigint
        meta: {count: people}
        description: People with the drug. Null if few.
      - name: n_with_both
        data_type: bigint
        meta: {count: people, optional: true}
        description: People with both, at any time.
      - name: n_drug_first
        data_type: bigint
        meta: {count: people, out_of: n_with_both, optional: true}
        description: Those of them whose drug came first.
      - &drug_first
        name: drug_first_fraction
        data_type: double
        meta: {hidden_if: hides_n_patients or hides_n_drug_first, share_of: n_with_both, digits: 2}
        description: >
          Of the people with both, the share whose drug came first, as it does before a side effect.
          Null if it would reveal a small count.

  - name: offlabel_uses
    description: The likely off-label uses. One row per run and finding.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, drug_id, indication_id]}}]
    columns:
      - *run_id
      - *source
      - {name: rank, data_type: bigint, description: "By patients, then by probability."}
      - *drug_id
      - *drug_name
      - *indication_id
      - *indication_name
      - *probability
      - *direction
      - *n_patients
      - *n_drug_patients
      - *drug_first
      - *severity
      - {name: risk_score, data_type: double, description: Severity times patients.}
      - {name: risk_rank, data_type: bigint, description: "By risk score, then by severity. Null without a severity."}

  - name: offlabel_ablation
    description: >
      How well held-out known uses are told from frequency-matched pairs. One row per run, feature
      set and classifier.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, feature_set, classifier]}}]
    columns:
      - *run_id
      - *source
      - {name: position, data_type: integer, description: The order of the rows.}
      - {name: feature_set, data_type: varchar, description: The groups of features.}
      - {name: classifier, data_type: varchar, description: svm or boosting.}
      - {name: is_selected, data_type: boolean, description: Whether it scored the pairs.}
      - {name: n_features, data_type: integer, description: How many features it has.}
      - {name: n_train, data_type: integer, description: Pairs trained on.}
      - {name: n_test, data_type: integer, description: Pairs tested on.}
      - {name: precision, data_type: double, description: "Of the pairs called uses, the share that are known uses."}
      - {name: specificity, data_type: double, description: The share of negatives not called uses.}
      - {name: recall, data_type: double, description: The share of known uses called uses.}
      - {name: f1, data_type: double, description: The harmonic mean of precision and recall.}
      - {name: auc, data_type: double, description: The area under the ROC curve.}

  - name: offlabel_summary
    description: What was read, left out and scored. One row per run and measure.
    config: *mart
    data_tests: [grain: {arguments: {columns: [run_id, position]}}]
    columns:
      - *run_id
      - *source
      - {name: position, data_type: integer, meta: {exact: true}, description: The order of the measures.}
      - {name: measure, data_type: varchar, description: What is counted.}
      - {name: value, data_type: bigint, meta: {count: people, exact: not is_patient_level}, description: "The count. Null if it is of people, notes or mentions, and small."}
      - {name: is_patient_level, data_type: boolean, description: "Whether it counts people, notes or mentions."}
