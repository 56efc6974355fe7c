with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

strategies as (
    select * from {{ source('study', 'strategies') }}
),

terms as (
    select * from {{ ref('drug_term_matches') }}
),

ingredients as (
    select * from {{ ref('classified_ingredients') }}
),

comparisons as (
    select position, comparator, 'reported' as role from strategies
    union all
    select extra.*
    from (
        values (10, 'same_class', 'challenge'),
        (11, 'pooled', 'synergy'),
        (12, 'alone_first', 'synergy'),
        (13, 'alone_second', 'synergy')
    ) as extra (position, comparator, role)
    cross join settings
    where
        settings.adds_challenge_trials
        and extra.comparator not in (select strategies.comparator from strategies)
),

drugs as (
    select
        exposures.exposure_id,
        exposures.level,
        exposures.ingredient_keys,
        exposures.is_tried,
        list(distinct ingredients.same_class_code) as same_class_codes
    from {{ ref('exposures') }} as exposures
    cross join settings
    cross join unnest(exposures.ingredient_keys) as members (ingredient_key)
    inner join ingredients on members.ingredient_key = ingredients.ingredient_key
    where
        exposures.is_tried
        or (
            settings.audits_comparators
            and exposures.level = 'ingredient'
            and exposures.n_users >= settings.min_users
            and exists (
                select 1 from {{ ref('exposures') }} as others
                where others.is_tried
            )
        )
    group by all
),

-- A pool can be audited only if all its drugs are estimated, so the rest are tried in private.
trials as (
    select
        (row_number() over (order by drugs.exposure_id, comparisons.position) - 1)::integer
            as trial_id,
        drugs.*,
        comparisons.comparator,
        if(drugs.is_tried, comparisons.role, 'private') as role
    from drugs
    inner join comparisons
        on if(
                drugs.is_tried,
                comparisons.role != 'synergy' or drugs.level = 'combination',
                comparisons.role = 'reported' and comparisons.comparator = 'pooled'
            )
),

offered as (
    select
        if(exposures.n_users >= settings.min_users, 'pooled', null) as strategy,
        exposures.ingredient_keys[1] as ingredient_key
    from {{ ref('exposures') }} as exposures
    cross join settings
    where exposures.level = 'ingredient'
    union distinct
    select 'named' as strategy, ingredient_key from terms
    where setting = 'comparator.drugs'
),

allowed as (
    select offered.strategy, offered.ingredient_key, ingredients.same_class_code
    from offered
    inner join ingredients on offered.ingredient_key = ingredients.ingredient_key
    anti join terms
        on offered.ingredient_key = terms.ingredient_key and terms.setting = 'comparator.exclude'
),

pools as (
    select
        trials.trial_id,
        trials.exposure_id,
        trials.comparator,
        trials.role,
        trials.ingredient_keys,
        trials.comparator in ('named', 'same_class') as needs_new_to_all,
        case trials.comparator
            when 'alone_first' then trials.ingredient_keys[1:1]
            when 'alone_second' then trials.ingredient_keys[2:2]
            else list_sort(list_distinct(list(allowed.ingredient_key)))
        end as pool_keys
    from trials
    left join allowed
        on if(
                trials.comparator = 'same_class',
                allowed.strategy = 'pooled'
                and list_contains(trials.same_class_codes, allowed.same_class_code),
                trials.comparator = allowed.strategy
            )
    group by
        trials.trial_id, trials.exposure_id, trials.comparator, trials.role, trials.ingredient_keys
)

-- A pool still holds the trial's own drug, so that many trials can share it.
select
    trial_id,
    exposure_id,
    comparator,
    role,
    needs_new_to_all,
    min(trial_id) over (partition by needs_new_to_all, pool_keys) as pool_id,
    pool_keys,
    case comparator
        when 'alone_first' then ingredient_keys[2:2]
        when 'alone_second' then ingredient_keys[1:1]
        else ingredient_keys
    end as barred_keys
from pools
order by trial_id
