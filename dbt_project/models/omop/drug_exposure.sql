select
    fills.person_id,
    taken.ingredient_id,
    fills.event_date as fill_date,
    max(fills.days_supply) as days_supply,
    bool_and(fills.is_reported) as is_reported,
    taken.is_systemic
from ({{ fills_of(ref('person')) }}) as fills
inner join {{ ref('ingredients_taken') }} as taken on fills.code_id = taken.code_id
group by all
