select distinct
    trials.comparator,
    exposures.drug_id as comparator_drug_id,
    exposures.drug_name as comparator_drug_name
from {{ ref('trial_comparators') }} as comparators
inner join {{ ref('trial_designs') }} as trials on comparators.trial_id = trials.trial_id
inner join {{ ref('exposures') }} as exposures on comparators.exposure_id = exposures.exposure_id
where trials.role in ('reported', 'private')
