models:
  - name: people_set_aside
    description: >-
      One row per person whom no other model sees: those held out or, for `confirm`, the rest.
  - name: people_read
    description: One row per person named in the data, with the reason if they are left out.
  - name: fills_read
    description: One row per file, year, drug code as written and fate, with counts of claims.
  - name: diagnosis_spellings
    description: One row per diagnosis code as written, without its label, text, dot and padding.
    config: {materialized: ephemeral}
  - name: diagnosis_versions
    description: The same rows, each with its ICD version. It is null for text that is no ICD code.
    config: {materialized: ephemeral}
  - name: diagnosis_codes_read
    description: >-
      One row per diagnosis code as written and standard concept, with its clean form and ICD
      version. condition_code_id is null for text that is no code.
  - name: procedure_codes_read
    description: >-
      One row per procedure code as written and concept, with is_recorded if a dated claim of a usable
      person has it. Its group is the first three characters of
      a CPT, HCPCS or ICD-10-PCS code, the first two of an ICD-9 one, or else its OMOP concept.
  - name: drug_claims
    description: >-
      One row per pharmacy claim, and per drug billed on a medical claim, which has no source_table.
    config: {materialized: view}
  - name: drug_code_readings
    description: >-
      One row per drug code as written, period in which it means one thing (code_id), and entry of a
      vocabulary for it. A code that has no entry has one row.
  - name: drug_code
    description: One row per drug code as written, period and ingredient, for codes that map.
  - name: measurement_codes_read
    description: >-
      One row per test and unit as written. Each test has one measurement_code_id for each unit.
  - name: disputed_products
    description: >-
      One row per person and product with a reversal. A table of its own, so that DuckDB knows how
      few they are, and does not hash every fill.
  - name: reversed_fills
    description: >-
      One row per person, product, day and supply that a reversal points at. is_cancelled is false
      where a further fill still stands.
  - name: ingredients_taken
    description: >-
      One row per ingredient and is_systemic of which some fill stands, with its code_id in `events`.
  - name: product_ingredients
    description: >-
      One row per drug code as written, period and ingredient, with the code_id of a usual fill, and
      of one whose claim says that it was applied locally.
  - name: mapping_rates
    description: >-
      One row for drugs and one for diagnoses: how many codes map. It stops the build under 2%.
  - name: claim_days
    description: One row per day with claims and claim_type, medical (with a diagnosis) or pharmacy.
  - name: enrolment_periods
    description: >-
      One row per person and unbroken period of enrolment, ending no later than death. An open
      period has an assumed_end, the last day with claims, for data whose end is not known.
  - name: claim_rates
    description: >-
      One row per claim_type and day on which somebody is enrolled, with the claims seen and those
      expected of that many people. Empty where the data are too few to judge by.
  - name: data_gaps
    description: >-
      One row per stretch of time that the data do not cover: before them, after them, or a missing
      year.
  - name: data_window
    description: >-
      One row per stretch of time with both pharmacy and medical claims, which is one row unless a
      year is missing. A null date is no limit.
