with mapped_drugs as (
    select distinct ndc, concept_id from {{ ref('drug_code') }}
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
        coalesce({{ clean_id('fills.ndc') }}, 'concept ' || nullif(fills.concept_id, 0), '(empty)')
            as code,
        mapped_drugs.ndc is not null as is_mapped,
        fills.n_rows
    from {{ ref('fills_read') }} as fills
    left join mapped_drugs
        on fills.ndc = mapped_drugs.ndc and fills.concept_id = mapped_drugs.concept_id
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
    select drop_reason, sum(n_rows) as n_rows from {{ ref('fills_read') }}
    group by drop_reason
),

-- A delivery whose files do not fit together would otherwise give an empty study.
usable_fills as (
    select
        coalesce(sum(n_rows) filter (where drop_reason is null), 0) / sum(n_rows) as share,
        first(drop_reason order by n_rows desc) as main_problem
    from fill_problems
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
            when totals.n_mapped >= 0.02 * totals.n_rows then null
            when totals.domain = 'diagnoses'
                then
                    'source.path: under 2% of diagnoses are ICD codes or have a concept; '
                    || 'check source.format and the diagnosis columns'
            when vocabulary.n_ingredients = 0
                then
                    'source.vocabulary: no drug vocabulary was found; name a folder with '
                    || 'ndc_ingredient.csv, an Athena export or RxNorm''s RRF files'
            else
                'source.vocabulary: only ' || totals.n_mapped || ' of ' || totals.n_rows
                || ' fills map to an ingredient; use a vocabulary that holds these NDCs or '
                || 'concepts, and check that the export did not round them'
        end as problem
    from totals
    cross join vocabulary
    cross join usable_fills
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
