# Makes this checkout a study. The hook and the models are as in dbt_project/dbt_project.yml.
name: reindicate
config-version: 2
profile: reindicate

model-paths: [dbt_project/models]
macro-paths: [dbt_project/macros, dbt_project/overrides]
test-paths: [dbt_project/tests]

flags:
  send_anonymous_usage_stats: false

on-run-end: "{{ reindicate.record_build(results) }}"

models:
  reindicate:
    +materialized: table
    staging: {+schema: staging, +tags: cohort_build, +materialized: ephemeral}
    omop: {+schema: omop, +tags: cohort_build}
    quality: {+schema: quality, +tags: cohort_build}
    cohorts: {+schema: cohorts, +tags: cohort_build}
    results: {+schema: marts}
    evidence:
      +schema: marts
      literature: {+schema: literature}
      offlabel: {+schema: offlabel}
