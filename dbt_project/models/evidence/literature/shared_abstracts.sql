select
    drugs.profile as drug,
    diseases.profile as disease,
    count(*) as n_abstracts
from {{ ref('profile_abstracts') }} as drugs
inner join {{ ref('profile_abstracts') }} as diseases on drugs.record = diseases.record
where drugs.kind != 'disease' and diseases.kind = 'disease'
group by drugs.profile, diseases.profile
