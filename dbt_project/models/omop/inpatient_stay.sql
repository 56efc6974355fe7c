select
    claims.person_id,
    claims.admission_date as start_date,
    greatest(claims.admission_date, max(claims.discharge_date)) as end_date
from {{ ref('stg_claims') }} as claims
semi join {{ ref('person') }} as person on claims.person_id = person.person_id
where claims.admission_date is not null
group by claims.person_id, claims.admission_date
