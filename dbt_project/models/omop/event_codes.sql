select
    'diagnosis' as domain,
    codes.condition_code_id as code_id,
    coalesce(codes.icd_version, equivalents.icd_version) as icd_version,
    coalesce(codes.code, equivalents.code) as code,
    codes.concept_id,
    codes.source_concept_id,
    codes.group_id,
    codes.group_name
from {{ ref('condition_code') }} as codes
left join {{ ref('icd_equivalents') }} as equivalents
    on codes.icd_version is null and codes.concept_id = equivalents.concept_id
union all by name
select distinct
    'procedure' as domain,
    codes.procedure_code_id as code_id,
    codes.code,
    codes.concept_id,
    nullif(codes.source_concept_id, 0) as source_concept_id,
    codes.group_id,
    codes.group_name
from {{ ref('procedure_codes_read') }} as codes
where codes.is_recorded
union all by name
select distinct 'observation' as domain, code_id, code_id as concept_id
from ({{ observations_of(ref('person')) }})
union all by name
select
    'measurement' as domain,
    measurement_code_id as code_id,
    code,
    concept_id,
    test_id,
    unit,
    min(name) as group_name,
    sum(n_rows)::bigint as n_results
from {{ ref('measurement_codes_read') }}
group by all
union all by name
select distinct
    'stay' as domain, 0 as code_id, 'inpatient' as group_id, 'Inpatient stay' as group_name
from {{ ref('inpatient_stay') }}
union all by name
select
    'drug' as domain,
    taken.code_id,
    taken.ingredient_id as code,
    taken.is_systemic,
    taken.ingredient_id || if(taken.is_systemic, '', ':non-systemic') as group_id,
    ingredient.ingredient_name || if(taken.is_systemic, '', ' (non-systemic)') as group_name
from {{ ref('ingredients_taken') }} as taken
inner join {{ ref('ingredient') }} as ingredient on taken.ingredient_id = ingredient.ingredient_id
union all by name
select 'death' as domain, 0 as code_id
