with products as (
    select distinct ndc, concept_id, first_date, last_date, product_id from {{ ref('drug_code') }}
),

claims as (
    select fills.*, products.product_id
    from {{ ref('stg_fills') }} as fills
    semi join {{ ref('disputed_products') }} as people on fills.person_id = people.person_id
    inner join products on {{ is_code_of('fills', 'products') }}
    semi join {{ ref('disputed_products') }} as disputed
        on fills.person_id = disputed.person_id and products.product_id = disputed.product_id
    where fills.fill_date is not null
),

-- A reversal cancels the latest fill of the same supply in the 14 days up to it, else one that day.
targets as (
    select
        reversal.person_id,
        reversal.product_id,
        reversal.fill_date,
        reversal.days_supply,
        max(
            {
                'is_same_supply': original.days_supply = reversal.days_supply,
                'fill_date': original.fill_date,
                'days_supply': original.days_supply
            }
        ) as original
    from claims as reversal
    inner join claims as original
        on reversal.person_id = original.person_id and reversal.product_id = original.product_id
    where
        reversal.is_reversal and not original.is_reversal
        and reversal.fill_date - original.fill_date
        between 0 and case when original.days_supply = reversal.days_supply then 14 else 0 end
    group by all
),

per_file as (
    select
        claims.source_table,
        claims.file_id,
        claims.person_id,
        claims.product_id,
        coalesce(targets.original.fill_date, claims.fill_date) as fill_date,
        coalesce(targets.original.days_supply, claims.days_supply) as days_supply,
        count(*) filter (where not claims.is_reversal) as fills_in_file,
        count(*) filter (where claims.is_reversal) as reversals_in_file
    from claims
    left join targets
        on
            claims.is_reversal
            and claims.person_id = targets.person_id
            and claims.product_id = targets.product_id
            and claims.fill_date = targets.fill_date
            and claims.days_supply = targets.days_supply
    group by all
),

balances as (
    select
        min(source_table) as source_table,
        person_id,
        product_id,
        fill_date,
        days_supply,
        sum(fills_in_file)::bigint as n_fills,
        sum(reversals_in_file)::bigint as n_reversals,
        -- A claim that is in several files is one claim, so files' balances are not added up.
        max(fills_in_file - reversals_in_file)
        <= greatest(max(reversals_in_file - fills_in_file), 0) as is_cancelled
    from per_file
    group by person_id, product_id, fill_date, days_supply
)

select *, if(is_cancelled, n_fills, least(n_reversals, n_fills - 1)) as n_cancelled
from balances
where n_reversals > 0
