with items as (
    select items.*
    from {{ source('study', 'code_set_items') }} as items
    inner join {{ source('study', 'code_sets') }} as code_sets
        on items.code_set_id = code_sets.code_set_id
    where
        code_sets.role in ('disease', 'outcome', 'requirement', 'exclusion')
        and not items.is_excluded
),

item_concepts as (
    select concept_id from items
    union
    select ancestry.descendant_concept_id as concept_id
    from {{ source('vocabulary', 'concept_ancestry') }} as ancestry
    semi join items
        on ancestry.ancestor_concept_id = items.concept_id and items.includes_descendants
),

named_codes as (
    select icd_version, first_code, last_code from items
    union all
    select mappings.icd_version, mappings.code as first_code, mappings.code as last_code
    from {{ ref('stg_icd_mappings') }} as mappings
    semi join item_concepts on mappings.concept_id = item_concepts.concept_id
),

-- Mental and substance use disorders, and self-harm.
mental_health_codes as (
    select named_codes.*
    from named_codes
    inner join (
        values (9, '290', '319'), (9, 'E95', 'E95'), (10, 'F', 'F'), (10, 'X71', 'X83')
    ) as chapters (icd_version, first_code, last_code)
        on
            named_codes.icd_version = chapters.icd_version
            and named_codes.first_code <= chapters.last_code || '~'
            and named_codes.last_code || '~' >= chapters.first_code
)

select
    coalesce(require_mental_health_claims, exists (select 1 from mental_health_codes)) as is_needed
from {{ source('source_settings', 'source_settings') }}
