with claim_years as (
    select distinct
        if(claim_type = 'pharmacy', 'drugs', 'diagnoses') as domain, year(claim_date) as year
    from {{ ref('claim_days') }}
),

enrolled as (
    select person_id, unnest(generate_series(year(start_date), year(end_date))) as year
    from {{ ref('observation_period') }}
),

expected as (
    select year, unnest(['drugs', 'diagnoses']) as domain
    from enrolled
    where year not in (
            select claim_years.year from claim_years
            group by claim_years.year
            having count(*) = 2
        )
    group by year
    having count(distinct person_id) >= 50
)

select domain, year from expected
except
select domain, year from claim_years
