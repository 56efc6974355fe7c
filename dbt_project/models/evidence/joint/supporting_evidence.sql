-- noqa: disable=structure.using
with literature as (
    select
        linked_disease as disease,
        linked_key as drug_key,
        drug_id,
        drug_name,
        cast(rank as bigint) as literature_rank,
        cast(n_ranked as bigint) as n_literature_ranked,
        direction as literature_direction,
        is_harm,
        is_contraindicated,
        is_candidate as has_literature_support
    from {{ newest_linked('literature_rankings', 'literature', 'disease_id') }}
    where level = 'ingredient' and is_study_disease
    qualify row_number() over (partition by linked_disease, linked_key order by rank, drug_id) = 1
),

preclinical as (
    select
        linked_disease as disease,
        linked_key as drug_key,
        drug_id,
        drug_name,
        nearest_treatment,
        nearest_similarity,
        nearest_basis,
        score as preclinical_score,
        rank as preclinical_rank,
        count(*) over (partition by linked_disease) as n_preclinical_ranked,
        nearest_treatment is not null
        and rank <= ceil(n_preclinical_ranked / 10) as has_preclinical_support
    from {{ newest_linked('preclinical_scores', 'preclinical', 'disease') }}
    where baseline = 'combined'
    qualify row_number() over (partition by linked_disease, linked_key order by rank, drug_id) = 1
),

offlabel as (
    select
        linked_disease as disease,
        linked_key as drug_key,
        min(drug_id) as drug_id,
        arg_min(drug_name, drug_id) as drug_name,
        max(probability) as offlabel_probability,
        case
            when bool_or(label_status = 'approved') then 'listed'
            when bool_or(label_status = 'known') then 'off_label'
        end as offlabel_status,
        bool_or(is_finding) as has_offlabel_support
    from {{ newest_linked('offlabel_pairs', 'offlabel', 'indication_id') }}
    group by linked_disease, linked_key
)

select
    disease,
    drug_key,
    coalesce(literature.drug_id, offlabel.drug_id, preclinical.drug_id) as drug_id,
    coalesce(literature.drug_name, offlabel.drug_name, preclinical.drug_name) as drug_name,
    literature.literature_rank,
    literature.n_literature_ranked,
    literature.literature_direction,
    literature.is_harm,
    literature.is_contraindicated,
    preclinical.nearest_treatment,
    preclinical.nearest_similarity,
    preclinical.nearest_basis,
    preclinical.preclinical_score,
    preclinical.preclinical_rank,
    preclinical.n_preclinical_ranked,
    offlabel.offlabel_probability,
    offlabel.offlabel_status,
    nullif(
        concat_ws(
            ', ',
            case when literature.has_literature_support then 'literature' end,
            case when preclinical.has_preclinical_support then 'likeness to a treatment' end,
            case when offlabel.has_offlabel_support then 'off-label use' end
        ),
        ''
    ) as supports
from literature
full join preclinical using (disease, drug_key)
full join offlabel using (disease, drug_key)
