with patients as (
    select
        is_drug,
        item_id,
        count(*)::double as n_patients
    from {{ ref('first_mentions') }}
    group by is_drug, item_id
),

every_pair as (
    select
        drugs.item_id as drug,
        indications.item_id as indication,
        drugs.n_patients as n_drug_patients,
        indications.n_patients as n_indication_patients
    from patients as drugs
    cross join patients as indications
    where drugs.is_drug and not indications.is_drug
),

seen_together as (
    select
        pair_counts.*,
        pair_counts.n_drug_first / pair_counts.n_with_both as drug_first_fraction,
        ln(every_pair.n_drug_patients) as drug_frequency,
        ln(every_pair.n_indication_patients) as indication_frequency
    from {{ ref('pair_counts') }} as pair_counts
    inner join every_pair
        on pair_counts.drug = every_pair.drug and pair_counts.indication = every_pair.indication
),

-- A common thing tends to be mentioned first by chance, so the trend with frequency is taken out.
adjusted as (
    select
        *,
        {{ trend_residual('drug_first_fraction', 'drug_frequency', 'n_with_both', 'indication') }}
            as drug_first_given_drug_frequency,
        {{ trend_residual('drug_first_fraction', 'indication_frequency', 'n_with_both', 'drug') }}
            as drug_first_given_indication_frequency
    from seen_together
),

-- Everyone is in one cell. With the indication: a if co-mentioned with the drug, else c.
-- Without it: b if the drug is mentioned, else d.
two_by_two as (
    select
        every_pair.*,
        coalesce(adjusted.n_with_both, 0) as n_with_both,
        coalesce(adjusted.n_drug_first, 0) as n_drug_first,
        coalesce(adjusted.n_at_start, 0) as n_at_start,
        coalesce(adjusted.n_same_sentence, 0) as n_same_sentence,
        coalesce(adjusted.drug_first_fraction, 0) as drug_first_fraction,
        coalesce(adjusted.drug_first_given_drug_frequency, 0) as drug_first_given_drug_frequency,
        coalesce(adjusted.drug_first_given_indication_frequency, 0)
            as drug_first_given_indication_frequency,
        coalesce(adjusted.n_comentioned, 0)::double as a,
        every_pair.n_drug_patients - coalesce(adjusted.n_with_both, 0) as b,
        every_pair.n_indication_patients - a as c,
        settings.n_people - a - b - c as d
    from every_pair
    left join adjusted
        on every_pair.drug = adjusted.drug and every_pair.indication = adjusted.indication
    cross join {{ source('offlabel', 'settings') }} as settings
)

select
    drug,
    indication,
    n_drug_patients,
    n_indication_patients,
    a as n_comentioned,
    coalesce(
        (a + b + c + d) * (a * d - b * c) ** 2 / nullif((a + b) * (c + d) * (a + c) * (b + d), 0), 0
    ) as chi_squared,
    (a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5)) as reporting_odds_ratio,
    a / n_indication_patients as drug_given_indication,
    drug_first_fraction,
    drug_first_given_drug_frequency,
    drug_first_given_indication_frequency,
    a / n_drug_patients as indication_given_drug,
    n_at_start / n_drug_patients as start_fraction,
    n_same_sentence,
    n_same_sentence / (a + 1) as same_sentence_fraction,
    n_with_both,
    n_drug_first
from two_by_two
