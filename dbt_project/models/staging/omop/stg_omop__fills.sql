select
    'omop_drug_exposure' as source_table,
    file_id,
    person_id,
    drug_exposure_start_date as fill_date,
    drug_source_value as ndc,
    coalesce(nullif(drug_concept_id, 0), drug_source_concept_id) as concept_id,
    days_supply,
    drug_exposure_end_date as end_date,
    -- "Patient self-report", in the new and the old vocabulary.
    drug_type_concept_id in (32865, 44787730) as is_reported,
    quantity,
    -- Topical, ophthalmic, otic, nasal, vaginal, dental, cutaneous and intravitreal.
    route_concept_id in (
        4263689, 4184451, 4023156, 4262914, 4057765, 4163765, 40490507, 4302785
    )
    or route_concept_id in (
        select routes.concept_id from {{ source('vocabulary', 'concept') }} as routes
        where
            routes.concept_class_id in ('Qualifier Value', 'Route')
            and {{ acts_locally('routes.concept_name') }}
    )
    or (coalesce(route_concept_id, 0) = 0 and {{ acts_locally('route_source_value') }}) as is_local
from {{ source('omop', 'omop_drug_exposure') }}
