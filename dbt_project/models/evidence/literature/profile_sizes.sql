select
    profile,
    count(*) as n_abstracts
from {{ ref('profile_abstracts') }}
where not is_subtype
group by profile
