models:
  - name: people_read
    description: One row per person named in the data, with the reason if they are left out.
  - name: fills_read
    description: One row per drug code as written and fate before mapping, with counts of claims.
  - name: diagnosis_codes_read
    description: >-
      One row per diagnosis code as written and standard concept, with its clean form and ICD
      version. condition_code_id is null for text that is no code.
  - name: procedure_codes_read
    description: >-
      One row per procedure code as written and concept. Its group is the first three characters of
      a CPT, HCPCS or ICD-10-PCS code, the first two of an ICD-9 one, or else its OMOP concept.
  - name: drug_code
    description: One row per drug code as written and ingredient, for codes that map.
  - name: reversed_fills
    description: >-
      One row per person, product, day and supply that a reversal points at. is_cancelled is false
      where a further fill still stands.
  - name: mapping_rates
    description: >-
      One row for drugs and one for diagnoses: how many codes map. It stops the build under 2%.
