with designs as (
    select * from {{ ref('trial_designs') }}
),

users as (
    select trial_id, count(*) as n from {{ ref('trial_users') }}
    group by all
),

pools as (
    select pool_id, count(*) as n from {{ ref('pool_members') }}
    group by all
),

-- Counting those who are barred costs far less than listing those who are not.
barred as (
    select barred.trial_id, count(*) as n
    from {{ ref('barred_comparators') }} as barred
    inner join designs on barred.trial_id = designs.trial_id
    inner join {{ ref('pool_members') }} as members
        on
            designs.pool_id = members.pool_id
            and barred.person_id = members.person_id
            and barred.barred_from <= members.index_date
            and barred.free_again_from > members.index_date
    group by all
)

select
    designs.trial_id,
    designs.exposure_id,
    designs.comparator,
    designs.role,
    coalesce(users.n, 0) as n_users,
    coalesce(pools.n, 0) - coalesce(barred.n, 0) as n_eligible_comparators
from designs
left join users on designs.trial_id = users.trial_id
left join pools on designs.pool_id = pools.pool_id
left join barred on designs.trial_id = barred.trial_id
order by designs.trial_id
