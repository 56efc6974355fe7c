-- noqa: disable=structure.using
-- Classes and combinations are labelled by their members.
-- depends_on: {{ ref('drug_members') }}

with trials as (select * from {{ ref('trial_evidence') }}),

supporting as (select * from {{ ref('supporting_evidence') }}),

labels as (select * from {{ source('knowledge', 'labels') }}),

joined as (
    select
        disease,
        drug_key,
        coalesce(trials.level, 'ingredient') as level,
        coalesce(trials.drug_id, supporting.drug_id) as drug_id,
        coalesce(trials.drug_name, supporting.drug_name) as drug_name,
        -- The trial alone decides whether a drug is a candidate, and its tier.
        coalesce(trials.is_candidate, false) as is_candidate,
        case
            when trials.is_candidate then 1
            when trials.has_harm then 5
            when trials.status = 'ok' then 2
            when trials.status is null then 3
            else 4
        end as tier_number,
        coalesce(len(string_split(supporting.supports, ', ')), 0) as n_supporting,
        trials.* exclude (disease, drug_key, level, drug_id, drug_name, is_candidate),
        supporting.* exclude (disease, drug_key, drug_id, drug_name),
        -- An off-label run may have a table of known uses that the knowledge section lacks.
        coalesce(
            nullif(labels.label_status, 'not_listed'),
            supporting.offlabel_status,
            labels.label_status
        ) as label_status,
        labels.indication,
        labels.outcome_indication
    from trials
    full join supporting using (disease, drug_key)
    left join labels using (disease, drug_key)
)

select
    disease,
    row_number() over (
        partition by disease
        order by
            tier_number asc,
            is_candidate and challenge is not distinct from 'failed' asc,
            case when is_candidate then q_value end asc,
            case when is_candidate then risk_difference end asc,
            n_supporting desc,
            literature_rank asc,
            preclinical_rank asc,
            benefit_z desc,
            drug_name asc,
            drug_id asc
    ) as position,
    ['candidate', 'no_clear_effect', 'not_tried', 'unreliable_trial', 'harm'][tier_number] as tier,
    concat_ws(
        ' ',
        case tier_number
            when 1 then 'The trial shows a lower risk of ' || outcome || '.'
            when 2 then 'The trial shows no clear effect.'
            when 3 then 'No trial was emulated.'
            when 4 then 'The trial cannot be believed (' || status || ').'
            when 5 then 'The trial shows a higher risk of ' || outcome || '.'
        end,
        case when is_candidate and challenge = 'failed' then 'It failed a challenge.' end,
        case
            when status = 'ok' and risk_difference is null
                then 'Its figures are withheld, since they rest on few people.'
        end,
        case when is_candidate and has_harm then 'Another outcome is more common.' end,
        'Other evidence: ' || supports || '.'
    ) as reason,
    level,
    drug_key,
    drug_id,
    drug_name,
    is_candidate,
    case
        when not is_candidate then null
        when label_status in ('approved', 'listed') then 'already_indicated'
        when outcome_indication is not null then 'indicated_for_outcome'
        when label_status = 'off_label' then 'known_off_label'
        when label_status is null then 'label_unknown'
        else 'repurposing_candidate'
    end as finding,
    outcome,
    status,
    challenge,
    n_users,
    risk_difference,
    ci_lower,
    ci_upper,
    hazard_ratio,
    q_value,
    n_unbalanced_after,
    e_value,
    has_harm,
    label_status,
    coalesce(indication, outcome_indication) as indication,
    literature_rank,
    n_literature_ranked,
    nearest_treatment,
    nearest_similarity,
    nearest_basis,
    preclinical_score,
    preclinical_rank,
    n_preclinical_ranked,
    offlabel_probability,
    n_supporting,
    protocol,
    screen_run_id
from joined
