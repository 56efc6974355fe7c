select 'diagnosis' as domain, * from {{ ref('cohort_diagnoses') }}  -- noqa: AM04
union all by name
select 'drug' as domain, code_id, person_id, event_date from {{ ref('cohort_fills') }}
union all by name
select * from {{ ref('cohort_other_events') }}
