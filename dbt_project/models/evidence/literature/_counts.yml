version: 2

sources:
  - name: literature
    schema: literature
    description: What `reindicate literature rank` last read.
    tables:
      - name: documents
        description: One row per abstract, in its latest version.
      - name: mentions
        description: One row per mention of a concept, with offsets into the abstract's text.
      - name: profile_concepts
        description: >
          One row per profile (ingredient, class or disease) and concept that it stands for, with
          the subtypes of each disease.
      - name: settings
        description: One row, with the limits that the counting needs.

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
