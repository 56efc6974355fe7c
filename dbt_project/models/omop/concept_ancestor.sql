with recursive used as (
    select distinct concept_id from {{ ref('event_codes') }}
    where concept_id is not null
),

listed as (
    select ancestry.ancestor_concept_id, ancestry.descendant_concept_id
    from {{ source('vocabulary', 'concept_ancestry') }} as ancestry
    semi join used on ancestry.descendant_concept_id = used.concept_id
),

-- Some exports leave concept_ancestor empty.
climbed as (
    select used.concept_id as ancestor_concept_id, used.concept_id as descendant_concept_id
    from used
    anti join listed on used.concept_id = listed.descendant_concept_id
    union
    select links.concept_id_2 as ancestor_concept_id, climbed.descendant_concept_id
    from climbed
    inner join {{ source('vocabulary', 'concept_relationship') }} as links
        on climbed.ancestor_concept_id = links.concept_id_1
    where links.relationship_id in ('Is a', 'Maps to')
)

select ancestor_concept_id, descendant_concept_id from listed
union
select ancestor_concept_id, descendant_concept_id from climbed
union
select concept_id as ancestor_concept_id, concept_id as descendant_concept_id from used
