with member_episodes as (
    select sets.level, sets.drug_id, episodes.*
    from {{ ref('drug_episodes') }} as episodes
    inner join {{ ref('drug_sets') }} as sets on episodes.ingredient_key = sets.ingredient_key
),

member_spells as (
    select sets.level, sets.drug_id, spells.*
    from {{ ref('drug_spells') }} as spells
    inner join {{ ref('drug_sets') }} as sets on spells.ingredient_key = sets.ingredient_key
),

set_episodes as (
    {{ merge_spans('member_episodes', 'person_id, level, drug_id', latest='last_fill_date') }}
),

set_spells as (
    {{ merge_spans('member_spells', 'person_id, level, drug_id') }}
)

select
    episodes.person_id,
    'ingredient' as level,
    ingredients.ingredient_id as drug_id,
    episodes.ingredient_key,
    episodes.start_date as index_date,
    episodes.stop_date,
    episodes.last_fill_date
from {{ ref('drug_episodes') }} as episodes
semi join {{ ref('drug_spells') }} as spells
    on
        episodes.person_id = spells.person_id
        and episodes.ingredient_key = spells.ingredient_key
        and episodes.start_date = spells.start_date
inner join {{ ref('classified_ingredients') }} as ingredients
    on episodes.ingredient_key = ingredients.ingredient_key
union all
select
    set_episodes.person_id,
    set_episodes.level,
    set_episodes.drug_id,
    null as ingredient_key,
    set_episodes.start_date as index_date,
    set_episodes.stop_date,
    set_episodes.last_fill_date
from set_episodes
semi join set_spells
    on
        set_episodes.person_id = set_spells.person_id
        and set_episodes.level = set_spells.level
        and set_episodes.drug_id = set_spells.drug_id
        and set_episodes.start_date = set_spells.start_date
