select distinct
    case when concepts.vocabulary_id = 'ICD9CM' then 9 else 10 end as icd_version,
    replace(concepts.concept_code, '.', '') as code,
    links.concept_id_2 as concept_id
from {{ source('vocabulary', 'concept') }} as concepts
inner join {{ source('vocabulary', 'concept_relationship') }} as links
    on concepts.concept_id = links.concept_id_1 and links.relationship_id = 'Maps to'
where concepts.vocabulary_id in {{ icd_vocabularies() }}
-- The American codes speak for ICD-10, and other versions fill in what they lack.
qualify
    concepts.vocabulary_id like '%CM'
    or not bool_or(concepts.vocabulary_id like '%CM') over (partition by icd_version, code)
