version: 2

sources:
  - name: preclinical_estimates
    schema: estimates
    tables:
      - name: preclinical_scores
      - name: preclinical_validation

  - name: knowledge
    description: Filled before each publication, from the newest runs and the study's files.
    tables:
      - name: drug_links
        description: One row per kind of run and drug, with its identity.
      - name: disease_links
        description: One row per kind of run, its own id for a disease, and the disease.
      - name: labels
        description: One row per disease and drug identity that the tables can speak of.
      - name: matches
        description: One row per disease, indication and way of matching.
      - name: files
        description: One row per file.
      - name: cutoffs
        description: One row per K.
