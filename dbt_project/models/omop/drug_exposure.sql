with cancelled as (
    select * from {{ ref('reversed_fills') }}
    where is_cancelled
)

select
    fills.person_id,
    products.ingredient_id,
    fills.fill_date,
    greatest(
        max(least(fills.days_supply, if(fills.has_end_date, null, {{ max_supply() }}))),
        {{ min_supply() }}
    )::smallint as days_supply,
    bool_and(fills.is_reported) as is_reported,
    products.is_systemic and not fills.is_local as is_systemic
from {{ ref('drug_claims') }} as fills
inner join {{ ref('drug_code') }} as products on {{ is_code_of('fills', 'products') }}
semi join {{ ref('person') }} as person on fills.person_id = person.person_id
anti join cancelled
    on
        fills.person_id = cancelled.person_id
        and products.product_id = cancelled.product_id
        and fills.fill_date = cancelled.fill_date
        and fills.days_supply = cancelled.days_supply
where fills.fill_date is not null and not fills.is_reversal
group by all
-- depends_on: {{ ref('mapping_rates') }}
