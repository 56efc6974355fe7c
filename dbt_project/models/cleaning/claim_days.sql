select 'medical' as claim_type, claim_date, count(*) as n_claims from {{ ref('stg_claims') }}
where claim_date is not null and diagnosis_codes is not null
group by claim_date
union all
select 'pharmacy' as claim_type, fill_date as claim_date, count(*) as n_claims
from {{ ref('stg_fills') }}
where fill_date is not null and source_table is not null
group by fill_date
