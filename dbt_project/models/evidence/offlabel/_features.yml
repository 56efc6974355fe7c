version: 2

sources:
  - name: offlabel
    schema: offlabel
    description: What `reindicate offlabel` found in the notes or claims of its latest run.
    tables:
      - name: events
        description: One row per affirmed mention, fill or diagnosis of a drug or indication.
      - name: settings
        description: One row, with the number of people in the data and the co-mention window.

models:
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
