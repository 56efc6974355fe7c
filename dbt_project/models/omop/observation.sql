with observations as (
    select
        person_id, claim_date, is_inpatient, unnest([concept_id, source_concept_id]) as concept_id
    from {{ ref('stg_claims') }}
    where is_observation and claim_date is not null
)

select
    observations.person_id,
    observations.claim_date as observation_date,
    observations.concept_id,
    bool_or(observations.is_inpatient) as is_inpatient
from observations
semi join {{ ref('person') }} as person on observations.person_id = person.person_id
where observations.concept_id > 0
group by all
