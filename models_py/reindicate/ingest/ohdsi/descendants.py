"""The descendants of OMOP concepts, from the raw vocabulary."""

# Each of $ids with itself and its descendants. Some exports leave concept_ancestor empty.
DESCENDANTS = """
    with recursive named as (select distinct unnest($ids::bigint[]) as concept_id),
    links as (
        select concept_id_2 as parent_id, concept_id_1 as child_id from raw.concept_relationship
        where relationship_id not in ('Maps to', 'RxNorm has dose form')
            and relationship_id not like 'ATC - %'
        union all
        select ingredient_concept_id, drug_concept_id from raw.drug_strength
    ),
    walked as (
        select concept_id as ancestor_concept_id, concept_id as descendant_concept_id from named
        union
        select walked.ancestor_concept_id, links.child_id
        from walked inner join links on walked.descendant_concept_id = links.parent_id
        where not exists (from raw.concept_ancestry)
    )
    select ancestor_concept_id, descendant_concept_id from walked
    union
    select ancestor_concept_id, descendant_concept_id from raw.concept_ancestry
    where ancestor_concept_id in (from named)
"""
