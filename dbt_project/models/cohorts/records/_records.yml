version: 2

models:
  - name: studied_people
    description: >
      One row per person with any record of the disease, or per person where the study has no codes
      for one. Only their records are mapped and stored; everyone else's are scanned and counted.
    data_tests: [grain: {arguments: {columns: [person_id]}}]
  - name: cohort_diagnoses
    description: One row per diagnosis on a claim of a studied person, duplicates included.
  - name: cohort_fills
    description: >
      One row per ingredient of each fill of a studied person that was not reversed, duplicates
      included.
  - name: cohort_other_events
    description: One row per record of a studied person in any other domain, duplicates included.
  - name: cohort_events
    config: {materialized: view}
    description: >
      The rows of `events` for studied people, each as often as it was recorded. The models that
      read it take a first, a last or a distinct day, so duplicates change nothing.
