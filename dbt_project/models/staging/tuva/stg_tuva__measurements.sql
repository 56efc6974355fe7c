select
    'tuva_lab_result' as source_table,
    person_id,
    coalesce(result_date, collection_date) as measurement_date,
    coalesce(
        list_filter(test_codes, lambda code: regexp_full_match(trim(code), '\d+-\d'))[1],
        test_codes[1]
    ) as test_code,
    test_names[1] as test_name,
    -- A result beyond the assay's range, such as ">60", counts as its limit.
    try_cast(
        regexp_replace(ltrim(result, '<>= '), '(\d),(\d{3}\b)', '\1\2', 'g') as double
    ) as value,
    units[1] as unit,
    case when regexp_matches(lower(status), 'error|cancel') then 'cancelled result' end
        as drop_reason
from {{ source('tuva', 'tuva_lab_result') }}
