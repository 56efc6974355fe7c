select
    source,
    is_read,
    n_rows,
    n_unused_rows
from {{ source('knowledge', 'files') }}
