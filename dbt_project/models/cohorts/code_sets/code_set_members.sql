with criteria as (
    select * from {{ source('study', 'criteria') }}
),

-- A concept that stands for several ICD codes is a member if any one of them is.
coded as (
    select criterion_id, domain, code_id
    from {{ ref('item_codes') }}
    group by criterion_id, domain, code_id, icd_version, code
    having not bool_or(is_excluded)
    except
    select criterion_id, 'measurement' as domain, code_id from {{ ref('criterion_units') }}
    where not is_used
),

members as (
    select * from coded
    union
    select terms.criterion_id, codes.domain, codes.code_id
    from {{ ref('drug_term_matches') }} as terms
    inner join {{ ref('classified_ingredients') }} as ingredients
        on terms.ingredient_key = ingredients.ingredient_key
    inner join {{ ref('event_codes') }} as codes on ingredients.ingredient_id = codes.code
    where codes.is_systemic
    union
    select criterion_id, 'death' as domain, 0 as code_id from criteria
    where is_death
    union
    select criterion_id, 'cohort' as domain, criterion_id as code_id from criteria
    where coalesce(atlas, cohort_table) is not null
)

select criteria.code_set_id, members.*
from members
inner join criteria on members.criterion_id = criteria.criterion_id
union all
select code_set_id, criterion_id, 'diagnosis' as domain, unnest(code_ids) as code_id
from {{ ref('diagnosis_groups') }}
