{# One name for each `concept_id` of `relation`, though a vocabulary may list a concept twice. #}
{% macro concept_names(relation) -%}
    select concepts.concept_id, min(concepts.concept_name) as concept_name
    from {{ source('vocabulary', 'concept') }} as concepts
    semi join {{ relation }} on concepts.concept_id = {{ relation }}.concept_id
    group by concepts.concept_id
{%- endmacro %}
