with people as (
    select person_id, min(index_date) as index_date from {{ ref('index_dates') }}
    group by all
),

-- Tests and levels are chosen from results that precede every index date of a person.
baseline_results as (
    select
        results.code_id,
        max({ 'day': results.event_date, 'value': results.value }).value as value
    from {{ ref('cohort_events') }} as results
    inner join people
        on results.person_id = people.person_id and results.event_date <= people.index_date
    where results.domain = 'measurement'
    group by results.code_id, results.person_id
),

tests as (
    select
        codes.*,
        count(*) as n_people,
        min(baseline_results.value) as least_value,
        quantile_disc(
            baseline_results.value, [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
        ) as quantiles
    from {{ ref('covariate_codes') }} as codes
    inner join baseline_results on codes.code_id = baseline_results.code_id
    where codes.domain = 'measurement' and not codes.is_left_out
    group by all
),

chosen as (
    select * from tests
    qualify is_named or (
            n_people >= 0.05 * (select count(*) from people)
            and row_number() over (order by n_people desc, code_id asc) <= 50
        )
),

-- Each level is "this value or more", so that neighbouring values share most of their levels.
-- Its limit is published in its name, so it is rounded, and needs enough people.
limits as (
    select code_id, printf('%.3g', unnest(quantiles))::double as lowest_value from chosen
    where n_people >= 20
),

levels as (
    select code_id, '-inf'::double as lowest_value from chosen
    union
    select limits.code_id, limits.lowest_value
    from limits
    inner join chosen on limits.code_id = chosen.code_id
    where limits.lowest_value > chosen.least_value
)

select
    levels.code_id,
    levels.lowest_value,
    if(chosen.is_named, 'custom', 'measurement') as domain,
    chosen.group_id || ':' || levels.lowest_value as code,
    chosen.group_name || coalesce(' in ' || chosen.unit, '') || if(
        isinf(levels.lowest_value), ': measured', printf(': last %g or more', levels.lowest_value)
    ) as name
from levels
inner join chosen on levels.code_id = chosen.code_id
