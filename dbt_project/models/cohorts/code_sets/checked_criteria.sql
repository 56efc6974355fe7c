{% set facts = [
    ('is_death', ref('death'), 'is_counted', 'deaths'),
    ('is_measurement', '(' ~ measurements_of(ref('person')) ~ ')', 'true', 'laboratory results'),
    ('is_primary_only', '(' ~ diagnoses_of(ref('person')) ~ ')', 'is_primary', 'primary diagnoses'),
] %}

with recorded as (
    select
        {% for flag, records, condition, _ in facts %}
            exists(
                select 1 from {{ records }}
                where {{ condition }}
            ) as {{ flag }},
        {% endfor %}
        exists(select 1 from {{ ref('person') }}) as has_people
),

judged as (
    select
        criteria.*,
        code_sets.name,
        case
            when not recorded.has_people then null
            {% for flag, _, _, words in facts %}
                when criteria.{{ flag }} and not recorded.{{ flag }} then '{{ words }}'
            {% endfor %}
        end as missing
    from {{ source('study', 'criteria') }} as criteria
    inner join {{ source('study', 'code_sets') }} as code_sets
        on criteria.code_set_id = code_sets.code_set_id
    cross join recorded
)

select * exclude (name, missing) from judged  -- noqa: AM04
where if(missing is null, true, error(format(
        'study.yml: {}: asks for {}, and the source records none; remove that, or use other data',
        name, missing
    )))
