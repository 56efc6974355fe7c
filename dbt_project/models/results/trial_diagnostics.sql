-- noqa: disable=structure.using
with least_balanced as (
    select
        {{ trial_key() }},
        arg_max(published.smd_after is null, coalesce(abs(exact.smd_after), 'infinity'))
            as hides_least_balanced
    from {{ stored('covariate_balance') }} as exact
    inner join {{ ref('covariate_balance') }} as published
        using ({{ trial_key() }}, domain, covariate)
    group by all
),

diagnostics as (
    select stored.*, least_balanced.hides_least_balanced
    from {{ stored('trial_diagnostics') }} as stored
    left join least_balanced using ({{ trial_key() }})
)

{{ published('diagnostics', of_trial=true) }}
