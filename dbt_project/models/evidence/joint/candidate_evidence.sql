-- noqa: disable=structure.using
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
            when trials.verdict = 'unreliable' then 'unreliable_trial'
            else coalesce(trials.verdict, 'not_tried')
        end as tier,
        case
            when labels.label_status = 'contraindicated' or supporting.is_contraindicated
                then 'It is contraindicated in the disease.'
            when supporting.is_harm then 'Abstracts say that it or an analogue causes the disease.'
        end as objection,
        -- A drug is also close to, like and prescribed near what it causes, so none of that counts.
        case when objection is null then supporting.supports end as counted_supports,
        coalesce(len(string_split(counted_supports, ', ')), 0) as n_supporting,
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
            has_more_deaths is true and not is_candidate asc,
            list_position(
                [
                    'candidate', 'doubtful', 'no_clear_effect', 'not_tried', 'unreliable_trial',
                    'harm'
                ],
                tier
            ) asc,
            is_benefit desc,
            case when is_benefit then q_value end asc,
            case when is_benefit then risk_difference end asc,
            objection is not null asc,
            n_supporting desc,
            literature_rank asc,
            preclinical_rank asc,
            benefit_z desc,
            drug_name asc,
            drug_id asc
    ) as position,
    tier,
    concat_ws(
        ' ',
        coalesce('For ' || outcome || ': ' || verdict_reason, 'No trial was emulated.'),
        case
            when status = 'ok' and risk_difference is null
                then 'Its figures are withheld, since they rest on few people.'
        end,
        case when is_benefit and has_harm then 'Another outcome is more common.' end,
        objection,
        'Other evidence: ' || counted_supports || '.'
    ) as reason,
    level,
    drug_key,
    drug_id,
    drug_name,
    verdict,
    is_candidate,
    case
        when is_benefit is not true then null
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
    literature_direction,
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
