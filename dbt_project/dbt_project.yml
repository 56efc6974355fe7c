# The models as a dbt package, which each study's folder links to. The checkout's root links to this
# file, and so is a study too: the paths under dbt_project/ are those that it finds.
name: reindicate
config-version: 2
profile: reindicate

model-paths: [models, dbt_project/models]
macro-paths: [macros, dbt_project/macros, dbt_project/overrides]
test-paths: [tests, dbt_project/tests]

flags:
  send_anonymous_usage_stats: false

on-run-end: "{{ reindicate.record_build(results) }}"

models:
  reindicate:
    +materialized: table
    staging: {+schema: staging, +tags: cohort_build, +materialized: ephemeral}
    cleaning: {+schema: cleaning, +tags: cohort_build}
    omop: {+schema: omop, +tags: cohort_build}
    quality: {+schema: quality, +tags: cohort_build}
    cohorts: {+schema: cohorts, +tags: cohort_build}
    results: {+schema: marts}
    evidence:
      +schema: marts
      literature: {+schema: literature}
      offlabel: {+schema: offlabel}
