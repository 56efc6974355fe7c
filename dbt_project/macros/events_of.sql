{#
    The records of a relation of people, in every domain but those to `skip`, with duplicates.
    With a relation of `codes`, only theirs: a domain that has none is then not even scanned.
#}
{% macro events_of(people, skip=[], codes=none) -%}
    {%- set among = ' semi join ' ~ people ~ ' using (person_id)' -%}
    {%- set domains = {
        'diagnosis': diagnoses_of(people),
        'procedure': procedures_of(people),
        'observation': observations_of(people),
        'measurement': measurements_of(people),
        'drug': 'select code_id, person_id, event_date from (' ~ fills_of(people) ~ ')',
        'stay': 'select 0 as code_id, person_id, start_date as event_date from '
            ~ ref('inpatient_stay') ~ among,
        'death': 'select 0 as code_id, person_id, death_date as event_date from '
            ~ ref('death') ~ among ~ ' where is_counted',
        'cohort': 'select criterion_id as code_id, person_id, entry_date as event_date from '
            ~ ref('cohort_entry') ~ among,
    } -%}
    {% for domain, records in domains.items() if domain not in skip %}
        {% if not loop.first %}union all by name{% endif %}
        select '{{ domain }}' as domain, records.*
        from ({{ records }}) as records
        {% if codes %}
            semi join {{ codes }} as codes
                on codes.domain = '{{ domain }}' and records.code_id = codes.code_id
        {% endif %}
    {% endfor %}
{%- endmacro %}
