models:
  - name: stg_custom__people
    description: No rows. A model of this name in a study's own `models` folder takes its place.
  - name: stg_custom__enrolment
    description: No rows. A model of this name in a study's own `models` folder takes its place.
  - name: stg_custom__claims
    description: No rows. A model of this name in a study's own `models` folder takes its place.
  - name: stg_custom__fills
    description: No rows. A model of this name in a study's own `models` folder takes its place.
  - name: stg_custom__measurements
    description: No rows. A model of this name in a study's own `models` folder takes its place.
