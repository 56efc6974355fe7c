version: 2

sources:
  - name: offlabel
    schema: offlabel
    description: What `reindicate offlabel` found in the notes or claims of its latest run.
    tables:
      - name: events
        description: One row per affirmed mention, fill or diagnosis of a drug or indication.
        columns:
          - {name: person_id, data_type: ubigint}
          - {name: event_date, data_type: date}
          - {name: is_drug, data_type: boolean}
          - {name: item_id, data_type: integer}
          - {name: sentence_id, data_type: bigint}
      - name: settings
        description: One row, with the number of people in the data and the co-mention window.
        columns:
          - {name: n_people, data_type: bigint}
          - {name: window_days, data_type: integer}
      - name: disease_ranges
        description: The ICD codes of the known uses. One row per disease and range.
        columns:
          - {name: disease_key, data_type: varchar}
          - {name: icd_version, data_type: integer}
          - {name: first_code, data_type: varchar}
          - {name: last_code, data_type: varchar}
      - name: disease_ids
        description: The identifiers of the known uses. One row per disease and identifier.
        columns:
          - {name: disease_key, data_type: varchar}
          - {name: identifier, data_type: varchar}

models:
  - name: claim_codes
    description: A number for each diagnosis code and ingredient that occurs in the claims.
  - name: claim_events
    description: One row per diagnosis or fill, with its number from `claim_codes`.
  - name: claim_diseases
    description: >
      The known uses' diseases that a diagnosis falls under, by ICD code, SNOMED code or OMOP
      concept. One row per diagnosis code and disease, which is null where there is none.
    config: {materialized: view}
  - name: first_mentions
    description: When a person first had a drug or indication. One row per person and item.
  - name: pair_counts
    description: >
      People with both a drug and an indication, by how closely the two occur. One row per pair
      that anyone has.
  - name: empirical_features
    description: >
      The nine empirical features of Jung and colleagues, and four more. One row per drug and
      indication that occur in the data.
    config:
      materialized: view
