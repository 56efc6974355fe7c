select
    profile_concepts.profile,
    profile_concepts.kind,
    document_concepts.record,
    bool_and(profile_concepts.is_subtype) as is_subtype
from {{ ref('document_concepts') }} as document_concepts
inner join {{ source('literature', 'profile_concepts') }} as profile_concepts
    on document_concepts.concept_id = profile_concepts.concept_id
group by profile_concepts.profile, profile_concepts.kind, document_concepts.record
