with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

user_counts as (
    select level, drug_id, count(*) as n_users
    from {{ ref('drug_starts') }}
    where failed_rule is null
    group by all
),

pairs as (
    select drug_id, first_key, second_key, count(*) as n_users
    from {{ ref('combination_starts') }}
    group by all
),

ingredients as (
    select
        ingredients.*,
        bool_or(settings.tries_every_drug)
        or coalesce(bool_or(terms.setting = 'candidates.only' and terms.pair is null), false)
            as is_chosen,
        coalesce(bool_or(terms.setting = 'comparator.drugs'), false) as is_named
    from {{ ref('classified_ingredients') }} as ingredients
    cross join settings
    left join {{ ref('drug_term_matches') }} as terms
        on ingredients.ingredient_key = terms.ingredient_key
    group by all
),

drugs as (
    select
        0 as level_order,
        user_counts.level,
        user_counts.drug_id,
        ingredients.ingredient_name as drug_name,
        ingredients.atc_code,
        user_counts.n_users,
        [ingredients.ingredient_key] as ingredient_keys,
        settings.tries_ingredients
        and ingredients.is_chosen
        and user_counts.n_users >= settings.min_users as is_tried
    from user_counts
    cross join settings
    inner join ingredients on user_counts.drug_id = ingredients.ingredient_id
    where
        user_counts.level = 'ingredient'
        and (
            user_counts.n_users >= settings.min_users
            or ingredients.is_named
            or ingredients.ingredient_key in (
                select unnest([pairs.first_key, pairs.second_key]) from pairs
            )
        )
    union all
    select
        1 as level_order,
        user_counts.level,
        user_counts.drug_id,
        coalesce(atc.atc_name, user_counts.drug_id) as drug_name,
        user_counts.drug_id as atc_code,
        user_counts.n_users,
        list_sort(list(ingredients.ingredient_key)) as ingredient_keys,
        true as is_tried
    from user_counts
    cross join settings
    inner join ingredients on user_counts.drug_id = ingredients.class_code
    left join {{ ref('atc') }} as atc on user_counts.drug_id = atc.atc_code
    where user_counts.level = 'class' and user_counts.n_users >= settings.min_users
    group by all
    having bool_or(ingredients.is_chosen)
    union all
    select
        3 as level_order,
        user_counts.level,
        user_counts.drug_id,
        user_counts.drug_id as drug_name,
        null as atc_code,
        user_counts.n_users,
        list_sort(list(sets.ingredient_key)) as ingredient_keys,
        true as is_tried
    from user_counts
    cross join settings
    inner join {{ ref('drug_sets') }} as sets
        on user_counts.level = sets.level and user_counts.drug_id = sets.drug_id
    where user_counts.level = 'group' and user_counts.n_users >= settings.min_users
    group by all
    union all
    select
        2 as level_order,
        'combination' as level,
        pairs.drug_id,
        firsts.ingredient_name || ' + ' || seconds.ingredient_name as drug_name,
        null as atc_code,
        pairs.n_users,
        [pairs.first_key, pairs.second_key] as ingredient_keys,
        true as is_tried
    from pairs
    inner join ingredients as firsts on pairs.first_key = firsts.ingredient_key
    inner join ingredients as seconds on pairs.second_key = seconds.ingredient_key
)

select
    (row_number() over (order by level_order, drug_id) - 1)::integer as exposure_id,
    level,
    drug_id,
    drug_name,
    atc_code,
    n_users,
    is_tried,
    ingredient_keys
from drugs
order by exposure_id
