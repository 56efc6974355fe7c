{{ config(materialized='view') }}

{% set days_before, min_people, min_excess_share, min_odds_ratio = 30, 20, 0.05, 4 %}

with starts as (
    select exposure_id, level, count(*) as n_starts
    from {{ ref('index_dates') }}
    group by all
),

coded as (
    select
        definitions.outcome,
        index_dates.exposure_id,
        count(distinct index_dates.index_id) as n_coded
    from {{ ref('code_set_events') }} as claims
    inner join {{ ref('outcome_definitions') }} as definitions
        on claims.code_set_id = definitions.outcome_id
    inner join {{ ref('index_dates') }} as index_dates on claims.person_id = index_dates.person_id
    where
        definitions.role != 'negative_control'
        and index_dates.index_date - claims.event_date between 0 and {{ days_before }}
    group by all
),

coded_outcomes as (
    select distinct outcome from coded
),

-- The typical drug is the yardstick, since many drugs can share one indication.
shares as (
    select
        outcomes.outcome,
        starts.exposure_id,
        coded.n_coded,
        coalesce(coded.n_coded, 0) / starts.n_starts as share,
        quantile_disc(if(starts.level = 'ingredient', share, null), 0.5)
            over (partition by outcomes.outcome) as usual_share
    from coded_outcomes as outcomes
    cross join starts
    left join coded on outcomes.outcome = coded.outcome and starts.exposure_id = coded.exposure_id
)

select exposures.level, exposures.drug_id, shares.outcome
from shares
inner join {{ ref('exposures') }} as exposures on shares.exposure_id = exposures.exposure_id
where
    shares.n_coded >= {{ min_people }}
    and shares.share - shares.usual_share >= {{ min_excess_share }}
    and shares.share * (1 - shares.usual_share)
    >= {{ min_odds_ratio }} * shares.usual_share * (1 - shares.share)
