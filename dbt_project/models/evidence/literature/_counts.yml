version: 2

sources:
  - name: literature
    schema: literature
    description: What `reindicate literature rank` last read.
    tables:
      - name: documents
        description: One row per abstract, in its latest version.
        columns:
          - {name: record, data_type: bigint}
          - {name: doc_id, data_type: varchar}
          - {name: pmid, data_type: varchar}
          - {name: year, data_type: integer}
          - {name: title, data_type: varchar}
          - {name: text, data_type: varchar}
      - name: mentions
        description: One row per mention of a concept, with offsets into the abstract's text.
        columns:
          - {name: record, data_type: bigint}
          - {name: concept_id, data_type: varchar}
          - {name: start, data_type: integer}
          - {name: end, data_type: integer}
      - name: readings
        description: One row per measure of the last reading, with the fingerprint of what was read.
        columns:
          - {name: fingerprint, data_type: varchar}
          - {name: measure, data_type: varchar}
          - {name: value, data_type: bigint}
      - name: profile_concepts
        description: >
          One row per profile (ingredient, class or disease) and concept that it stands for, with
          the subtypes of each disease.
        columns:
          - {name: profile, data_type: integer}
          - {name: kind, data_type: varchar}
          - {name: concept_id, data_type: varchar}
          - {name: is_subtype, data_type: boolean}
      - name: settings
        description: One row, with the limits that the counting needs.
        columns:
          - {name: max_modelled_abstracts, data_type: bigint}
          - {name: map_min_abstracts, data_type: bigint}

models:
  - name: document_concepts
    description: The bag of concepts. One row per abstract and concept.
  - name: profile_abstracts
    description: >
      One row per profile and abstract that names it. `is_subtype` marks an abstract that names only
      a narrower disease.
  - name: profile_sizes
    description: The number of abstracts that name a profile. One row per profile.
  - name: shared_abstracts
    description: >
      The number of abstracts that name both a drug and a disease, or a subtype of it. One row per
      pair that has any.
  - name: modelled_abstracts
    description: The abstracts that topics and the map are made from. One row per abstract.
  - name: drug_words
    description: The number of a drug's abstracts that use a word. One row per drug and word.
