{# The rows of the newest run of a kind, with `linked_disease` and `linked_key`. #}
{% macro newest_linked(mart, kind, subject) -%}
(
    select
        published.*,
        diseases.disease as linked_disease,
        drugs.drug_key as linked_key
    from {{ ref(mart) }} as published
    inner join {{ ref('runs') }} as runs on published.run_id = runs.run_id and runs.is_latest
    inner join {{ source('knowledge', 'disease_links') }} as diseases
        on diseases.kind = '{{ kind }}' and published.{{ subject }} = diseases.subject
    left join {{ source('knowledge', 'drug_links') }} as drugs
        on drugs.kind = '{{ kind }}' and published.drug_id = drugs.drug_id
) as newest
{%- endmacro %}
