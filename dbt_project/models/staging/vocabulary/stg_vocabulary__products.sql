with concepts as not materialized (
    select * from {{ source('vocabulary', 'concept') }}
),

-- Most HCPCS codes are services or supplies.
billed_drugs as (
    select links.concept_id_1 as concept_id
    from {{ source('vocabulary', 'concept_relationship') }} as links
    semi join concepts as drugs
        on links.concept_id_2 = drugs.concept_id and drugs.vocabulary_id like 'RxNorm%'
    semi join concepts as billed
        on links.concept_id_1 = billed.concept_id and billed.vocabulary_id = 'HCPCS'
    where links.relationship_id = 'Maps to'
),

coded as (
    select * from concepts
    where
        vocabulary_id = 'NDC'
        or concept_id in (select billed_drugs.concept_id from billed_drugs)
)

select
    1 as priority,
    {{ ndc11('ndc') }} as ndc,
    {{ clean_id('ingredient_id') }} as own_id,
    route,
    upper(trim(atc_code)) as atc_code
from {{ source('vocabulary', 'ndc_ingredient') }}
union all by name
select
    2 as priority,
    concept_code as ndc,
    concept_id,
    {{ vocabulary_date('valid_start_date') }} as valid_from,
    {{ vocabulary_date('valid_end_date') }} as valid_to
from coded
union all by name
select
    -- RxNorm's own NDCs come before those that its sources contribute.
    case when sab = 'RXNORM' then 3 else 4 end as priority,
    {{ ndc11('atv') }} as ndc,
    -rxcui as concept_id
from {{ source('vocabulary', 'rxnsat') }}
union all by name
select 5 as priority, ndc, spelling, route from {{ ref('stg_vocabulary__red_book') }}
