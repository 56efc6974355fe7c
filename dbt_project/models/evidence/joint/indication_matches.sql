select
    disease,
    indication,
    matched_by,
    n_drugs
from {{ source('knowledge', 'matches') }}
