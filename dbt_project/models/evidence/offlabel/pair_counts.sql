with events as (
    select * from {{ source('offlabel', 'events') }}
),

first_mentions as (
    select * from {{ ref('first_mentions') }}
),

offsets as (
    select unnest(range(-window_days, window_days + 1))::integer as n_days
    from {{ source('offlabel', 'settings') }}
),

days as (
    select distinct
        person_id,
        event_date,
        is_drug,
        item_id
    from events
),

-- One row per day of the window makes the join an equality, whose cost does not grow with the
-- square of a person's history.
drug_windows as (
    select
        days.person_id,
        days.item_id,
        days.event_date + offsets.n_days as window_date,
        days.event_date = first_mentions.first_date as is_start
    from days
    inner join first_mentions
        on days.person_id = first_mentions.person_id and days.item_id = first_mentions.item_id
    cross join offsets
    where days.is_drug and first_mentions.is_drug
),

comentioned as (
    select
        drugs.item_id as drug,
        indications.item_id as indication,
        count(distinct drugs.person_id) as n_comentioned,
        count(distinct drugs.person_id) filter (where drugs.is_start) as n_at_start
    from drug_windows as drugs
    inner join days as indications
        on drugs.person_id = indications.person_id and drugs.window_date = indications.event_date
    where not indications.is_drug
    group by all
),

in_one_sentence as (
    select
        drugs.item_id as drug,
        indications.item_id as indication,
        count(distinct drugs.person_id) as n_same_sentence
    from events as drugs
    inner join events as indications on drugs.sentence_id = indications.sentence_id
    where drugs.is_drug and not indications.is_drug
    group by all
),

with_both as (
    select
        drugs.item_id as drug,
        indications.item_id as indication,
        count(*) as n_with_both,
        count(*) filter (where drugs.first_date < indications.first_date) as n_drug_first
    from first_mentions as drugs
    inner join first_mentions as indications on drugs.person_id = indications.person_id
    where drugs.is_drug and not indications.is_drug
    group by all
)

select
    with_both.drug,
    with_both.indication,
    with_both.n_with_both,
    with_both.n_drug_first,
    coalesce(comentioned.n_comentioned, 0) as n_comentioned,
    coalesce(comentioned.n_at_start, 0) as n_at_start,
    coalesce(in_one_sentence.n_same_sentence, 0) as n_same_sentence
from with_both
left join comentioned
    on with_both.drug = comentioned.drug and with_both.indication = comentioned.indication
left join in_one_sentence
    on with_both.drug = in_one_sentence.drug and with_both.indication = in_one_sentence.indication
