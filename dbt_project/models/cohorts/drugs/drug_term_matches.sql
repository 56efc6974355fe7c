with terms as (
    select * from {{ source('study', 'drug_terms') }}
),

ingredients as (
    select * from {{ ref('classified_ingredients') }}
),

atc_codes as (
    select ingredients.ingredient_key, classes.atc_code, classes.is_primary
    from {{ ref('ingredient_class') }} as classes
    inner join ingredients on classes.ingredient_id = ingredients.ingredient_id
),

atc_groups as (
    select
        ingredient_key,
        is_primary,
        unnest([left(atc_code, 3), left(atc_code, 4), left(atc_code, 5), atc_code]) as atc_code
    from atc_codes
),

spellings as (
    select
        ingredient_key,
        lower(unnest([ingredient_id, ingredient_name])) as spelling,
        'ingredient' as kind
    from ingredients
    union all
    select
        atc_groups.ingredient_key,
        lower(unnest([atc_groups.atc_code, atc.atc_name])) as spelling,
        if(atc_groups.is_primary, 'class', 'other_class') as kind
    from atc_groups
    left join {{ ref('atc') }} as atc on atc_groups.atc_code = atc.atc_code
),

matches as (
    select distinct
        terms.setting,
        terms.term,
        terms.pair,
        terms.code_set_id,
        terms.criterion_id,
        terms.group_name,
        spellings.ingredient_key
    from terms
    left join spellings
        on
            lower(terms.term) = spellings.spelling
            and case
                -- An exclusion or an event takes in every class of an ingredient.
                when terms.setting like '%exclude%' then true
                when coalesce(terms.code_set_id, terms.criterion_id) is not null then true
                when terms.pair is null then spellings.kind != 'other_class'
                else spellings.kind = 'ingredient'
            end
    -- An ingredient's own name wins over an ATC entry that is spelt the same.
    qualify
        spellings.kind = 'ingredient'
        or bool_or(spellings.kind = 'ingredient') over (partition by terms.term) is not true
),

first_unknown as (
    select setting, term
    from matches
    where ingredient_key is null and code_set_id is null
    order by all
    limit 1
),

complaint as (
    select
        format(
            'study.yml: {}: no drug in the vocabulary is called ''{}''; '
            || 'correct it (the closest is ''{}'') or remove it',
            first_unknown.setting,
            first_unknown.term,
            arg_max(
                ingredients.ingredient_name,
                jaro_winkler_similarity(
                    lower(ingredients.ingredient_name), lower(first_unknown.term)
                )
            )
        ) as message
    from first_unknown
    cross join ingredients
    group by first_unknown.setting, first_unknown.term
)

select matches.*
from matches
left join complaint on true
where if(complaint.message is null, true, error(complaint.message))
