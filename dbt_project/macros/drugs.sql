{# The 5-4-2 form of a dashed NDC, or of one that lost its zeros. Other text stays as it is. #}
{% macro ndc11(text) -%}
    case
        when regexp_full_match({{ text }}, '\d{11}') then {{ text }}
        when regexp_full_match({{ text }}, '\s*0?\d{1,11}(\.0+)?\s*')
            then right('0000000000' || {{ clean_id(text) }}, 11)
        when regexp_full_match({{ text }}, '\s*0?\d{4,5}-[\d*]{3,4}-\d{1,2}\s*')
            then
                right('0' || split_part(trim({{ text }}), '-', 1), 5)
                || lpad(replace(split_part({{ text }}, '-', 2), '*', '0'), 4, '0')
                || lpad(split_part(trim({{ text }}), '-', 3), 2, '0')
        -- Java and Python write all the digits of a number in this notation. Excel does not.
        when regexp_full_match({{ text }}, '\d\.(\d+E|\d{7,}e\+|\d{10}E\+)(0?[7-9]|10)')
            then lpad(round({{ text }}::double)::bigint::varchar, 11, '0')
        else upper(trim({{ text }}))
    end
{%- endmacro %}

{# Whether a route, dose form or product name says that the drug stays where it is put. #}
{% macro acts_locally(text) -%}
    coalesce(
        regexp_matches(
            lower({{ text }}),
            '\b(topical(ly)?|cutaneous|external|cream|ointment|lotion|shampoo|irrigation'
            || '|medicated (pad|soap|liquid soap)|otic|auricular|ear|(intra)?nasal|vaginal'
            || '|ophth(almic)?|(intra)?ocular|intravitreal|intracameral|(sub)?conjunctival|eyes?'
            || '|dental|periodontal|(sub)?gingival|mouthwash|toothpaste|rinse'
            || '|oral (paste|foam)|fluoride.* oral gel|mucous membrane)\b'
        )
        and not regexp_matches(
            lower({{ text }}),
            'oral (tablet|capsule|solution|suspension)|transdermal|intravenous|lozenge|buccal'
        ),
        false
    )
{%- endmacro %}

{# A lower-case name without its salt or ester. `salts` is an alias of the table study.salts. #}
{% macro without_salts(name, salts) -%}
    if(
        regexp_matches(regexp_replace({{ name }}, {{ salts }}.suffix, ''), {{ salts }}.no_drug_alone),
        {{ name }},
        regexp_replace({{ name }}, {{ salts }}.suffix, '')
    )
{%- endmacro %}

{# A date of an OMOP vocabulary, as Athena or a database exports it. #}
{% macro vocabulary_date(text) -%}
    try_strptime(left({{ text }}, 10), ['%Y%m%d', '%Y-%m-%d'])::date
{%- endmacro %}

{# Joins claims to their drug code's meaning on the day, since an NDC can be retired and reused. #}
{% macro is_code_of(fills, codes) -%}
    {{ fills }}.ndc = {{ codes }}.ndc
    and {{ fills }}.concept_id = {{ codes }}.concept_id
    and coalesce({{ fills }}.fill_date, date 'infinity')
    between {{ codes }}.first_date and {{ codes }}.last_date
{%- endmacro %}
