with balance as (
    {{ published(of_trial=true) }}
),

remade as (
    select
        balance.* exclude (smd_before, smd_after),
        {{ rounded_smd('smd_before', 'mean_users', 'mean_comparators') }} as smd_before,
        {{ rounded_smd('smd_after', 'weighted_mean_users', 'weighted_mean_comparators') }}
            as smd_after
    from balance
    inner join {{ ref('disclosure_limits') }} as limits on balance.run_id = limits.run_id
)

{{ declared_columns('remade') }}
