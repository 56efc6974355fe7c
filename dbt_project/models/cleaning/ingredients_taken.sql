with filled as (
    select code_id, is_local, sum(n_rows) as n_fills
    from {{ ref('fills_read') }}
    where drop_reason is null and not is_reversal
    group by all
),

products as (
    select
        products.product_id,
        products.ingredient_id,
        list(products.is_systemic and not filled.is_local) as routes,
        sum(filled.n_fills) as n_fills
    from filled
    inner join {{ ref('drug_code') }} as products on filled.code_id = products.code_id
    group by all
),

cancelled as (
    select product_id, sum(n_cancelled) as n_fills from {{ ref('reversed_fills') }}
    group by all
),

taken as (
    select distinct products.ingredient_id, unnest(products.routes) as is_systemic
    from products
    left join cancelled on products.product_id = cancelled.product_id
    where products.n_fills > coalesce(cancelled.n_fills, 0)
)

select (row_number() over (order by ingredient_id, is_systemic))::integer as code_id, *
from taken
-- depends_on: {{ ref('mapping_rates') }}
