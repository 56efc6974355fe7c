with fills as (
    select * from {{ ref('fills_read') }}
    where source_table is not null
),

diagnosis_codes as (
    select distinct
        written_code,
        version_hint,
        written_concept_id,
        source_concept_id,
        n_rows,
        code,
        condition_code_id is not null as is_mapped
    from {{ ref('diagnosis_codes_read') }}
    where code is not null or condition_code_id is not null
),

codes as (
    select
        'drugs' as domain,
        {{ drug_code_label('ndc', 'concept_id') }} as code,
        why_unmapped is null as is_mapped,
        n_rows
    from fills
    union all
    select 'diagnoses' as domain, code, is_mapped, n_rows from diagnosis_codes
),

totals as (
    select
        domain,
        sum(n_rows)::bigint as n_rows,
        coalesce(sum(n_rows) filter (where is_mapped), 0)::bigint as n_mapped
    from codes
    group by domain
),

unmapped_codes as (
    select domain, code, sum(n_rows)::bigint as n_rows from codes
    where not is_mapped
    group by domain, code
),

unmapped as (
    select
        domain,
        list({ 'code': code, 'n_rows': n_rows } order by n_rows desc, code asc)[:10] as commonest
    from unmapped_codes
    group by domain
),

fill_problems as (
    select drop_reason, sum(n_rows) as n_rows from fills
    group by drop_reason
),

-- A delivery whose files do not fit together would otherwise give an empty study.
usable_fills as (
    select
        coalesce(sum(n_rows) filter (where drop_reason is null), 0) / sum(n_rows) as share,
        first(drop_reason order by n_rows desc) as main_problem
    from fill_problems
),

-- Among sound files, one whose codes were mangled would only lower the share that map.
file_codes as (
    select
        file_id,
        sum(n_rows) as n_fills,
        count(*) filter (where why_unmapped is null) as n_mapped_codes,
        sum(n_rows) filter (
            where why_unmapped is not null and regexp_matches(ndc, '^\s*\d([.,]\d+)?[eE]\+\d+\s*$')
        ) as n_rounded,
        sum(n_rows) filter (where not regexp_full_match(ndc, '[\d\s*,.-]*|\s*[A-Za-z]\d{4}\s*'))
            as n_malformed
    from fills
    group by file_id
),

file_problems as (
    select
        min(
            files.name || case
                when file_codes.n_rounded >= 0.01 * file_codes.n_fills
                    then
                        ' holds NDCs that a spreadsheet rounded to scientific notation, such as '
                        || '1.23457E+10; export it again with the codes as text'
                when
                    file_codes.n_mapped_codes = 0
                    and file_codes.n_malformed > greatest(file_codes.n_fills / 2, 4)
                    then
                        ' holds drug codes that are neither NDCs nor in the vocabulary; '
                        || 'check its header, or move it out of the folder'
            end
        ) as problem
    from file_codes
    inner join {{ source('loader', 'files') }} as files on file_codes.file_id = files.file_id
),

vocabulary as (
    select count(*) as n_ingredients from {{ ref('stg_vocabulary__ingredients') }}
),

checked as (
    select
        totals.*,
        case
            when usable_fills.share < 0.02
                then
                    'source.path: under 2% of fills can be used (' || usable_fills.main_problem
                    || '); check that the file of people (demo, person) is there, '
                    || 'and that all files use the same ids'
            when file_problems.problem is not null and vocabulary.n_ingredients > 0
                then 'source.path: ' || file_problems.problem
            when totals.n_mapped >= 0.02 * totals.n_rows then null
            when totals.domain = 'diagnoses'
                then
                    'source.path: under 2% of diagnoses are ICD codes or have a concept; '
                    || 'check source.format and the diagnosis columns'
            when vocabulary.n_ingredients = 0
                then
                    'source.vocabulary: no drug vocabulary was found; name a folder with '
                    || 'ndc_ingredient.csv, an Athena export, RxNorm''s RRF files or RED BOOK'
            else
                'source.vocabulary: only ' || totals.n_mapped || ' of ' || totals.n_rows
                || ' fills map to an ingredient; use a vocabulary that holds these NDCs or '
                || 'concepts, and check that the export did not round them'
        end as problem
    from totals
    cross join vocabulary
    cross join usable_fills
    cross join file_problems
)

select
    checked.domain,
    checked.n_rows,
    case
        when checked.problem is null then checked.n_mapped
        else error('study.yml: ' || checked.problem)
    end as n_mapped,
    unmapped.commonest as commonest_unmapped
from checked
left join unmapped on checked.domain = unmapped.domain
