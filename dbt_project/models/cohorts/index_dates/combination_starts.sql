with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

chosen as (
    select * from {{ ref('drug_term_matches') }}
    where setting = 'candidates.only'
),

joining_starts as (
    select starts.*
    from {{ ref('drug_starts') }} as starts
    cross join settings
    where settings.tries_combinations and starts.level = 'ingredient' and starts.failed_rule is null
),

-- Pairs come from the few drugs that a person has in supply, never from the list of ingredients.
joinings as (
    select
        joining_starts.person_id,
        joining_starts.index_date,
        joining_starts.ingredient_key as joining_key,
        episodes.ingredient_key as ongoing_key,
        least(joining_starts.ingredient_key, episodes.ingredient_key) as first_key,
        greatest(joining_starts.ingredient_key, episodes.ingredient_key) as second_key,
        least(joining_starts.stop_date, episodes.stop_date) as stop_date
    from joining_starts
    inner join {{ ref('drug_episodes') }} as episodes
        on
            joining_starts.person_id = episodes.person_id
            and joining_starts.index_date >= episodes.start_date
            and joining_starts.index_date < episodes.stop_date
    -- Of two drugs begun on one day, only one joins the other.
    where
        (episodes.start_date, episodes.ingredient_key)
        < (joining_starts.index_date, joining_starts.ingredient_key)
        or (
            episodes.ingredient_key != joining_starts.ingredient_key
            and not exists (
                select 1 from {{ ref('drug_spells') }} as spells
                where
                    spells.person_id = episodes.person_id
                    and spells.ingredient_key = episodes.ingredient_key
                    and spells.start_date = episodes.start_date
            )
        )
),

lapsed as (
    select starts.person_id, starts.ingredient_key
    from {{ ref('drug_starts') }} as starts
    cross join settings
    where settings.tries_combinations and settings.requires_persistence and not starts.is_persistent
),

eligible as (
    select joinings.*
    from joinings
    anti join lapsed
        on joinings.person_id = lapsed.person_id and joinings.ongoing_key = lapsed.ingredient_key
    -- After a washout the other drug can join in its turn.
    qualify joinings.index_date = min(joinings.index_date) over (
            partition by joinings.person_id, joinings.first_key, joinings.second_key
        )
),

pairs as (
    select first_key, second_key, count(*) as n_users
    from eligible
    group by all
),

chosen_pairs as (
    select min(ingredient_key) as first_key, max(ingredient_key) as second_key
    from chosen
    where pair is not null
    group by pair
),

chosen_ingredients as (
    select ingredient_key from chosen
    where pair is null
),

commonest as (
    select pairs.first_key, pairs.second_key
    from pairs
    cross join settings
    left join chosen_pairs
        on pairs.first_key = chosen_pairs.first_key and pairs.second_key = chosen_pairs.second_key
    where
        pairs.n_users >= settings.min_users
        and (
            settings.tries_every_drug
            or chosen_pairs.first_key is not null
            or pairs.first_key in (select chosen_ingredients.* from chosen_ingredients)
            or pairs.second_key in (select chosen_ingredients.* from chosen_ingredients)
        )
    qualify
        chosen_pairs.first_key is not null
        or settings.max_combinations >= row_number() over (
            order by pairs.n_users desc, pairs.first_key asc, pairs.second_key asc
        )
)

select
    eligible.person_id,
    firsts.ingredient_id || '+' || seconds.ingredient_id as drug_id,
    eligible.first_key,
    eligible.second_key,
    eligible.joining_key,
    eligible.stop_date
from eligible
semi join commonest
    on eligible.first_key = commonest.first_key and eligible.second_key = commonest.second_key
inner join {{ ref('classified_ingredients') }} as firsts
    on eligible.first_key = firsts.ingredient_key
inner join {{ ref('classified_ingredients') }} as seconds
    on eligible.second_key = seconds.ingredient_key
