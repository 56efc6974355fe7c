with listed as (
    select
        1 as priority,
        {{ clean_id('ingredient_id') }} as own_id,
        null::integer as concept_id,
        coalesce(min(nullif(trim(ingredient_name), '')), own_id) as own_name
    from {{ source('vocabulary', 'ndc_ingredient') }}
    group by own_id
    union by name
    select
        2 as priority,
        concept_id::varchar as own_id,
        concept_id,
        concept_name as own_name,
        case when vocabulary_id = 'RxNorm' then concept_code end as rxcui
    from {{ source('vocabulary', 'concept') }}
    where
        concept_class_id = 'Ingredient'
        and (standard_concept = 'S' or vocabulary_id = 'RxNorm')
    union by name
    select
        3 as priority,
        rxcui::varchar as own_id,
        -rxcui as concept_id,
        str as own_name,
        rxcui::varchar as rxcui
    from {{ source('vocabulary', 'rxnconso') }}
    where sab = 'RXNORM' and tty = 'IN'
    union by name
    select
        4 as priority,
        {{ without_salts('red_book.spelling', 'salts') }} as own_name,
        'name:' || own_name as own_id
    from {{ ref('stg_vocabulary__red_book') }} as red_book
    cross join {{ source('drug_names', 'salts') }} as salts
),

distinct_ids as (
    select
        *,
        -- An RxCUI can equal the OMOP id of another drug.
        case
            when priority = 3 and min(priority) over (partition by own_id) < 3
                then 'rxcui:' || own_id
            else own_id
        end as distinct_id
    from listed
    where own_id is not null
),

named as (
    select
        *,
        first(own_name order by priority, own_name) over (partition by distinct_id) as name
    from distinct_ids
)

select
    priority,
    own_id,
    concept_id,
    first(distinct_id order by priority, distinct_id) over same_name as ingredient_id,
    first(name order by priority, distinct_id) over same_name as ingredient_name,
    min(rxcui) over same_name as rxcui
from named
window same_name as (partition by lower(name))
