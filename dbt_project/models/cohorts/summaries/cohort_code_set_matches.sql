with settings as (
    select * from {{ source('study', 'cohort_settings') }}
),

matched as (
    select code_set_id, count(*) as n_people from {{ ref('code_set_people') }}
    group by all
),

studied as (
    select code_set_id, count(confirms_date) as n_events from {{ ref('code_set_events') }}
    group by all
),

claims_by_code as (
    select condition_code_id as code_id, sum(n_rows) as n_claims
    from {{ ref('diagnosis_codes_read') }}
    where condition_code_id is not null
    group by all
),

-- A null version stands for concepts that lead to no ICD code.
code_versions as (
    select codes.condition_code_id as code_id, codes.icd_version
    from {{ ref('condition_code') }} as codes
    where codes.icd_version is not null or codes.condition_code_id not in (
            select readings.code_id from {{ ref('event_codes') }} as readings
            where readings.domain = 'diagnosis' and readings.icd_version is not null
        )
),

-- A few stray codes of a version do not make it a version of the data.
versions_in_data as (
    select code_versions.icd_version
    from claims_by_code
    inner join code_versions on claims_by_code.code_id = code_versions.code_id
    group by code_versions.icd_version
    having
        sum(claims_by_code.n_claims) / (select sum(every.n_claims) from claims_by_code as every)
        >= if(code_versions.icd_version is null, 0.2, 0.02)
),

missing_versions as (
    select
        items.code_set_id,
        coalesce(
            'has no ICD-' || versions_in_data.icd_version || ' codes, though the data use them',
            'has no concepts, though many diagnoses lead to no ICD code'
        ) as problem
    from {{ source('study', 'code_set_items') }} as items
    cross join versions_in_data
    group by items.code_set_id, items.criterion_id, versions_in_data.icd_version
    having bool_and(
            items.icd_version is not null
            and items.icd_version is distinct from versions_in_data.icd_version
        )
),

unmatched_items as (
    select items.code_set_id, items.item
    from (select *, {{ item_name() }} as item from {{ source('study', 'code_set_items') }}) as items
    anti join {{ ref('item_codes') }} as matches
        on items.criterion_id = matches.criterion_id and items.item = matches.item
    where items.icd_version is null and not items.is_excluded
),

item_problems as (
    select code_set_id, problem from missing_versions
    union
    select
        code_set_id,
        'leaves out results in ' || left(string_agg(distinct unit, ', ' order by unit), 100)
            as problem
    from {{ ref('criterion_units') }}
    where not is_used
    group by code_set_id
    union
    select
        outcomes.outcome_id as code_set_id,
        'most people had it before their index date, and are left out; '
        || 'to count their next event, set `prior: allow`' as problem
    from {{ ref('outcomes') }} as outcomes
    where outcomes.is_prior
    group by outcomes.outcome_id
    having 2 * count(*) > (select count(*) from {{ ref('index_dates') }})
    union
    select
        code_set_id,
        'finds no record with '
        || array_to_string(list(item order by item)[:20], ', ')
        || if(count(*) > 20, format(' and {} more', count(*) - 20), '') as problem
    from unmatched_items
    group by code_set_id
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
        when overlapping.code_set_id is not null
            then 'is left out: it shares codes with the disease, an outcome or an exclusion'
        when code_sets.is_built_in then null
        when matched.n_people is null then 'matches nobody'
        when studied.n_events is null and (select count(*) from {{ ref('studied_people') }}) > 0
            then 'matches nobody who has a record of the disease'
        when studied.n_events = 0 then 'has no events under its setting, position and min_claims'
        else (
            select string_agg(item_problems.problem, '; ' order by item_problems.problem)
            from item_problems
            where item_problems.code_set_id = code_sets.code_set_id
        )
    end as problem
from {{ source('study', 'code_sets') }} as code_sets
left join matched on code_sets.code_set_id = matched.code_set_id
left join studied on code_sets.code_set_id = studied.code_set_id
left join {{ ref('overlapping_controls') }} as overlapping
    on code_sets.code_set_id = overlapping.code_set_id
where matched.n_people is not null or not (code_sets.is_built_in or code_sets.is_all)
union all
select distinct
    terms.setting as role,
    terms.group_name as name,
    null as n_people,
    'is not tried: it has fewer eligible new users than min_users' as problem
from {{ source('study', 'drug_terms') }} as terms
anti join {{ ref('exposures') }} as exposures
    on terms.group_name = exposures.drug_id and exposures.level = 'group'
where terms.group_name is not null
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
union all
select
    'candidates' as role,
    drug_name as name,
    null as n_people,
    'has no ATC class, so no setting that names a class finds it; give one in source.drug_classes'
        as problem
from {{ ref('exposures') }}
where
    is_tried and level = 'ingredient' and atc_code is null
    and (select count(drugs.atc_code) from {{ ref('classified_ingredients') }} as drugs) > 0
order by role, name
