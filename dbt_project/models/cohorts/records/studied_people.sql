with disease as (
    select code_set_id from {{ source('study', 'code_sets') }}
    where role = 'disease'
)

select matched.person_id
from {{ ref('code_set_people') }} as matched
semi join disease on matched.code_set_id = disease.code_set_id
union all
select person_id from {{ ref('person') }}
where not exists (select 1 from disease)
