with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

matched as (
    select
        code_set_id,
        count(distinct person_id) as n_people,
        count(confirms_date) as n_events
    from {{ ref('code_set_events') }}
    group by all
),

claims_by_code as (
    select code_id, count(*) as n_claims
    from {{ ref('events') }}
    where domain = 'diagnosis'
    group by all
),

-- A few stray codes of a version do not make it a version of the data.
versions_in_data as (
    select codes.icd_version
    from claims_by_code
    inner join {{ ref('event_codes') }} as codes
        on claims_by_code.code_id = codes.code_id and codes.domain = 'diagnosis'
    group by codes.icd_version
    qualify sum(claims_by_code.n_claims) >= 0.02 * sum(sum(claims_by_code.n_claims)) over ()
),

missing_versions as (
    select items.code_set_id, versions_in_data.icd_version
    from {{ source('study', 'code_set_items') }} as items
    cross join versions_in_data
    group by all
    having bool_and(coalesce(items.icd_version != versions_in_data.icd_version, false))
),

drug_users as (
    select ingredient_key, count(*) as n_users
    from {{ ref('drug_starts') }}
    where failed_rule is null
    group by all
),

terms as (
    select
        terms.setting,
        coalesce(terms.pair, terms.term) as term,
        terms.pair is not null as is_pair,
        list_sort(list_distinct(list(terms.ingredient_key))) as ingredient_keys,
        count(drug_users.n_users) > 0 as has_users
    from {{ ref('drug_term_matches') }} as terms
    left join drug_users on terms.ingredient_key = drug_users.ingredient_key
    group by all
),

term_problems as (
    select
        terms.setting,
        terms.term,
        case
            when len(terms.ingredient_keys) = 0 then 'matches no drug in the vocabulary'
            when terms.setting = 'comparator.drugs' and not terms.has_users
                then 'has no eligible new users'
            when terms.setting = 'candidates.only' and count(exposures.exposure_id) = 0
                then 'is not tried: it has fewer eligible new users than min_users'
        end as problem
    from terms
    left join {{ ref('exposures') }} as exposures
        on
            exposures.is_tried
            and if(
                terms.is_pair,
                exposures.level = 'combination'
                and terms.ingredient_keys = exposures.ingredient_keys,
                list_has_any(terms.ingredient_keys, exposures.ingredient_keys)
            )
    group by terms.setting, terms.term, terms.ingredient_keys, terms.has_users
),

class_settings as (
    select 'candidates.levels' as setting, 'class' as choice from settings
    where tries_classes
    union all
    select 'comparator.strategies' as setting, comparator as choice
    from {{ source('study', 'strategies') }}
    where comparator = 'same_class'
)

select
    code_sets.role,
    code_sets.name,
    coalesce(matched.n_people, 0) as n_people,
    case
        when matched.n_people is null then 'matches nobody'
        when matched.n_events = 0 then 'has no events under its setting and min_claims'
        when missing_versions.icd_version is not null
            then format(
                    'has no ICD-{} codes, though the data use them', missing_versions.icd_version
                )
    end as problem
from {{ source('study', 'code_sets') }} as code_sets
left join matched on code_sets.code_set_id = matched.code_set_id
left join missing_versions on code_sets.code_set_id = missing_versions.code_set_id
union all
select setting as role, term as name, null as n_people, problem from term_problems
where problem is not null
union all
select
    setting as role,
    choice as name,
    null as n_people,
    'needs ATC codes, and the vocabulary gives none' as problem
from class_settings
where (select count(drugs.atc_code) from {{ ref('classified_ingredients') }} as drugs) = 0
order by role, name
