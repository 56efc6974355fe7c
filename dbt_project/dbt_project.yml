# The models as a dbt package, which each study's folder links to.
name: reindicate
config-version: 2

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
