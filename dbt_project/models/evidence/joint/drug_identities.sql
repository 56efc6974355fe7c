select kind as source, drug_id, drug_name, drug_key
from {{ source('knowledge', 'drug_links') }}
