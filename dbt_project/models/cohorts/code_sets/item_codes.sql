with items as (
    select *, {{ item_name() }} as item
    from {{ source('study', 'code_set_items') }}
),

codes as not materialized (
    select * from {{ ref('event_codes') }}
),

concepts as not materialized (
    select * from {{ source('vocabulary', 'concept') }}
),

-- A code of a named system is looked up, so that it matches wherever its concept is recorded.
item_concepts as (
    select criterion_id, item, is_excluded, includes_descendants, concept_id from items
    where concept_id is not null
    union all
    select
        items.criterion_id,
        items.item,
        items.is_excluded,
        items.includes_descendants,
        concepts.concept_id
    from items
    inner join concepts
        on
            items.vocabulary = concepts.vocabulary_id
            and items.first_code = replace(concepts.concept_code, '.', '')
),

-- An ICD code's own concept stands for that code.
icd_ranges as (
    select criterion_id, item, is_excluded, includes_descendants, icd_version, first_code, last_code
    from items
    where icd_version is not null
    union all
    select
        item_concepts.criterion_id,
        item_concepts.item,
        item_concepts.is_excluded,
        item_concepts.includes_descendants,
        if(concepts.vocabulary_id = 'ICD9CM', 9, 10) as icd_version,
        replace(concepts.concept_code, '.', '') as first_code,
        first_code as last_code
    from item_concepts
    inner join concepts on item_concepts.concept_id = concepts.concept_id
    where concepts.vocabulary_id in {{ icd_vocabularies() }}
),

-- Any other non-standard concept also finds its standard concept, where no source concept is given.
standard_concepts as (
    select item_concepts.* replace (links.concept_id_2 as concept_id)
    from item_concepts
    inner join {{ source('vocabulary', 'concept_relationship') }} as links
        on item_concepts.concept_id = links.concept_id_1 and links.relationship_id = 'Maps to'
    anti join icd_ranges on item_concepts.item = icd_ranges.item
    qualify count(distinct links.concept_id_2) over (partition by item_concepts.concept_id) = 1
),

-- In OMOP a procedure's code may be known only from its concept, in whichever table it was put.
procedure_codes as (
    select *, code as procedure_code from codes
    where domain = 'procedure'
    {% for concept in ['concept_id', 'source_concept_id'] %}
        union
        select codes.*, replace(concepts.concept_code, '.', '') as procedure_code
        from codes
        inner join concepts on codes.{{ concept }} = concepts.concept_id
        where concepts.vocabulary_id in {{ procedure_vocabularies() }}
    {% endfor %}
),

descendants as (
    select * from item_concepts
    union all
    select item_concepts.* replace (ancestry.descendant_concept_id as concept_id)
    from item_concepts
    inner join {{ ref('concept_ancestor') }} as ancestry
        on item_concepts.concept_id = ancestry.ancestor_concept_id
    where item_concepts.includes_descendants
)

{% set columns = 'wanted.criterion_id, wanted.item, wanted.is_excluded, '
    ~ 'codes.domain, codes.code_id, codes.icd_version, codes.code' %}

select {{ columns }}
from icd_ranges as wanted
inner join codes
    -- One band of text holds the range and all that starts with its last code.
    on
        wanted.first_code <= codes.code
        and codes.code <= wanted.last_code || if(wanted.includes_descendants, '~', '')
-- Not an equality, or DuckDB would join on the version and compare every pair of codes.
where wanted.icd_version - codes.icd_version = 0
union
select {{ columns }}
from items as wanted
inner join procedure_codes as codes
    on
        wanted.first_code <= codes.procedure_code
        and codes.procedure_code <= wanted.last_code || if(wanted.includes_descendants, '~', '')
-- The systems differ in length: 3351 is an ICD-9 procedure, and 33510 a CPT code. CPT's categories
-- differ in their last character: 3351F sorts among the bypasses, and is a depression screen.
where case wanted.vocabulary
        when 'ICD9Proc' then length(codes.procedure_code) <= 4
        when 'ICD10PCS' then length(codes.procedure_code) = 7
        else
            wanted.vocabulary in {{ procedure_vocabularies() }}
            and length(codes.procedure_code) = 5
            and regexp_extract(codes.procedure_code, '\D?$')
            = regexp_extract(wanted.first_code, '\D?$')
    end
union
select {{ columns }}
from items as wanted
inner join codes on wanted.first_code = codes.code
where wanted.vocabulary = 'LOINC' and codes.domain = 'measurement'
union
select {{ columns }}
from descendants as wanted
inner join codes on wanted.concept_id = codes.concept_id
union
select {{ columns }}
from descendants as wanted
inner join codes on wanted.concept_id = codes.source_concept_id
union
select {{ columns }}
from standard_concepts as wanted
inner join codes on wanted.concept_id = codes.concept_id
where coalesce(codes.source_concept_id, codes.concept_id) = codes.concept_id
