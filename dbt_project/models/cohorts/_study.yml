version: 2

sources:
  - name: study
    description: study.yml as tables, written before every run.
    tables:
      - name: cohort_settings
        description: The protocol's windows, limits and switches. One row.
      - name: strategies
        description: One row per comparator strategy, in the study's order.
      - name: code_sets
        description: One row per code set. Outcomes and negative controls have the lowest ids.
      - name: criteria
        description: >
          One row per way in which a code set's event can occur. Criteria of one tally_id count
          their claims together towards min_claims.
      - name: code_set_items
        description: One row per ICD range or OMOP concept of a code set.
      - name: drug_terms
        description: One row per drug name, id or ATC code typed under a setting.
