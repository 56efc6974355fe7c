with pairs as (
    select
        pairs.*,
        pairs.status <> 'ok' or exists (
            select 1 from {{ ref('trial_arms') }} as trials
            where trials.hides_trial_events
                and (trials.run_id, trials.drug_id, trials.outcome)
                = (pairs.run_id, pairs.drug_id, pairs.outcome)
        ) as hides_pair
    from {{ stored('synergy_estimates') }} as pairs
)

{{ published('pairs') }}
