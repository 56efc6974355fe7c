select events.person_id, min(events.event_date) as first_diagnosis_date
from {{ ref('code_set_events') }} as events
inner join {{ source('study', 'code_sets') }} as code_sets
    on events.code_set_id = code_sets.code_set_id
where code_sets.role = 'disease' and events.confirms_date is not null
group by all
union all
select periods.person_id, min(periods.start_date) as first_diagnosis_date
from {{ ref('observation_period') }} as periods
cross join {{ source('study', 'cohort_settings') }} as settings
where settings.is_everyone
group by all
