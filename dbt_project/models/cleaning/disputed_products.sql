select distinct fills.person_id, products.product_id
from {{ ref('stg_fills') }} as fills
inner join {{ ref('drug_code') }} as products on {{ is_code_of('fills', 'products') }}
semi join {{ ref('people_read') }} as people
    on fills.person_id = people.person_id and people.drop_reason is null
where fills.is_reversal and fills.fill_date is not null
