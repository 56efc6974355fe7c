with links as (
    select
        kind,
        drug_name,
        is_linked or count(distinct kind) over (partition by drug_key) > 1 as is_linked
    from {{ source('knowledge', 'drug_links') }}
)

select
    kind as source,
    count(*) as n_drugs,
    count(*) filter (where is_linked) as n_linked,
    count(*) filter (where not is_linked) as n_unlinked,
    coalesce(list(drug_name order by drug_name) filter (where not is_linked), []) as unlinked_drugs
from links
group by kind
