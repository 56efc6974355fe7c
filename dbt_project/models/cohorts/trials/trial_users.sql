with designs as (
    select * from {{ ref('trial_designs') }}
),

users as (
    select
        designs.trial_id,
        index_dates.index_id,
        index_dates.person_id,
        index_dates.index_date,
        index_dates.days_until_stop
    from {{ ref('index_dates') }} as index_dates
    inner join designs on index_dates.exposure_id = designs.exposure_id
),

compared_drugs as (
    select
        trial_id,
        unnest(list_filter(pool_keys, lambda drug: not list_contains(barred_keys, drug)))
            as ingredient_key
    from designs
    where needs_new_to_all
),

-- A day of 0 or less means that the user is not new to the comparators.
switches as (
    select users.trial_id, users.index_id, min(spells.start_date - users.index_date) as switch_day
    from users
    inner join {{ ref('drug_spells') }} as spells
        on users.person_id = spells.person_id and users.index_date < spells.stop_date
    -- Last, since a person has far fewer drugs than a large class has.
    semi join compared_drugs
        on
            users.trial_id = compared_drugs.trial_id
            and spells.ingredient_key = compared_drugs.ingredient_key
    group by all
)

select
    users.trial_id,
    users.index_id,
    least(users.days_until_stop, switches.switch_day)::integer as days_on_treatment
from users
left join switches on users.trial_id = switches.trial_id and users.index_id = switches.index_id
where coalesce(switches.switch_day > 0, true)
