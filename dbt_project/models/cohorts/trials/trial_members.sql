with samples as (
    select
        trials.trial_id,
        designs.pool_id,
        least(
            greatest(settings.max_per_user * trials.n_users, 10000),
            greatest(200000, 3 * trials.n_users)
        ) / trials.n_eligible_comparators as wanted_share,
        if(settings.samples_comparators, least(wanted_share, 1), 1) as share,
        ceil({{ n_buckets() }} * share)::integer as n_buckets,
        hash(hash(exposures.drug_id, trials.comparator, settings.seed)) as trial_hash,
        (trial_hash % {{ n_buckets() }})::integer as first_bucket
    from {{ ref('trials') }} as trials
    inner join {{ ref('trial_designs') }} as designs on trials.trial_id = designs.trial_id
    inner join {{ ref('exposures') }} as exposures on trials.exposure_id = exposures.exposure_id
    cross join {{ source('study', 'cohort_settings') }} as settings
    where trials.n_eligible_comparators > 0
),

sampled_buckets as materialized (
    select
        samples.trial_id,
        samples.pool_id,
        ((samples.first_bucket + steps.step) % {{ n_buckets() }})::integer as bucket
    from samples
    cross join range({{ n_buckets() }}) as steps (step)
    where steps.step < samples.n_buckets
),

sampled as (
    select sampled_buckets.trial_id, members.*
    from {{ ref('pool_members') }} as members
    inner join sampled_buckets
        on members.pool_id = sampled_buckets.pool_id and members.bucket = sampled_buckets.bucket
)

select trial_id, index_id, true as is_user, days_on_treatment from {{ ref('trial_users') }}
union all
select
    sampled.trial_id,
    sampled.index_id,
    false as is_user,
    least(sampled.days_until_stop, barred.barred_from - sampled.index_date)::integer
        as days_on_treatment
from sampled
left join {{ ref('barred_comparators') }} as barred
    on
        sampled.trial_id = barred.trial_id
        and sampled.person_id = barred.person_id
        and sampled.index_date >= barred.free_from
        and sampled.index_date < barred.free_again_from
where coalesce(sampled.index_date < barred.barred_from, true)
