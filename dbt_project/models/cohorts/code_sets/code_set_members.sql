-- A concept that stands for several ICD codes is a member if any one of them is.
with included as (
    select code_set_id, domain, code_id
    from {{ ref('item_codes') }}
    group by code_set_id, domain, code_id, icd_version, code
    having not bool_or(is_excluded)
)

select distinct code_set_id, domain, code_id from included
