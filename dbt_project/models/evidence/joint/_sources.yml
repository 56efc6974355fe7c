version: 2

sources:
  - name: estimates
    tables:
      - name: preclinical_scores
      - name: preclinical_validation

  - name: knowledge
    description: Filled before each publication, from the newest runs and the study's files.
    tables:
      - name: drug_links
        description: One row per kind of run and drug, with its identity.
        columns:
          - {name: kind, data_type: varchar}
          - {name: drug_id, data_type: varchar}
          - {name: drug_name, data_type: varchar}
          - {name: drug_key, data_type: varchar}
          - {name: is_linked, data_type: boolean}
      - name: disease_links
        description: One row per kind of run, its own id for a disease, and the disease.
        columns:
          - {name: kind, data_type: varchar}
          - {name: subject, data_type: varchar}
          - {name: disease, data_type: varchar}
      - name: labels
        description: One row per disease and drug identity that the tables can speak of.
        columns:
          - {name: disease, data_type: varchar}
          - {name: drug_key, data_type: varchar}
          - {name: label_status, data_type: varchar}
          - {name: is_known_use, data_type: boolean}
          - {name: indication, data_type: varchar}
          - {name: outcome_indication, data_type: varchar}
      - name: matches
        description: One row per disease, indication and way of matching.
        columns:
          - {name: disease, data_type: varchar}
          - {name: indication, data_type: varchar}
          - {name: matched_by, data_type: varchar}
          - {name: n_drugs, data_type: bigint}
      - name: files
        description: One row per file.
        columns:
          - {name: source, data_type: varchar}
          - {name: is_read, data_type: boolean}
          - {name: n_rows, data_type: bigint}
          - {name: n_unused_rows, data_type: bigint}
      - name: cutoffs
        description: One row per K.
        columns:
          - {name: k, data_type: bigint}
