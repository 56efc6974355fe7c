select distinct person_id, event_date, covariate_id from {{ ref('covariate_records') }}
