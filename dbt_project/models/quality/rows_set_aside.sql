{% for entity in ['people', 'enrolment', 'claims', 'fills', 'measurements'] %}
    {% if not loop.first %}union all{% endif %}
    select adapters.source_table, count(*) as n_rows
    from (
        select null::varchar as source_table
        where false
        {{ union_adapters(entity, everyone=true) }}
    ) as adapters
    semi join {{ ref('people_set_aside') }} as aside on adapters.person_id = aside.person_id
    group by all
{% endfor %}
-- depends_on: {{ ref('stg_icd_mappings') }}
