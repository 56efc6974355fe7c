with years as (
    select
        people.desynpuf_id,
        least(coalesce(people.plan_cvrg_mos_num, 0), 12) as n_drug_months,
        least(n_drug_months, people.bene_hi_cvrage_tot_mons, people.bene_smi_cvrage_tot_mons)
            as n_insured_months,
        -- An HMO sends Medicare no claims.
        n_insured_months - coalesce(people.bene_hmo_cvrage_tot_mons, 0) as n_months,
        coalesce(
            try_cast(regexp_extract(parse_filename(files.name), '(19|20)\d\d') as integer),
            error(
                'reindicate: ' || files.name || ': its name holds no year; '
                || 'name it like DE1_0_2008_Beneficiary_Summary_File_Sample_1.csv'
            )
        ) as year
    from {{ source('synpuf', 'synpuf_beneficiary') }} as people
    inner join {{ source('loader', 'files') }} as files on people.file_id = files.file_id
),

placed as (
    select
        *,
        list(year) filter (where n_months > 0) over (partition by desynpuf_id) as covered_years,
        case
            when contains(covered_years, year + 1) and not contains(covered_years, year - 1)
                then 13 - greatest(n_months, 1)
            else 1
        end as first_month
    from years
)

select
    'synpuf_beneficiary' as source_table,
    desynpuf_id as person_id,
    make_date(year, first_month, 1) as start_date,
    last_day(make_date(year, first_month + greatest(n_months, 1) - 1, 1)) as end_date,
    case
        when n_drug_months <= 0 then 'no drug benefit'
        when n_insured_months <= 0 then 'without Part A or Part B'
        when n_months <= 0 then 'in an HMO'
    end as drop_reason
from placed
