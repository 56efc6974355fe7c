with drug_abstracts as (
    select
        profile_abstracts.profile,
        profile_abstracts.record
    from {{ ref('profile_abstracts') }} as profile_abstracts
    inner join {{ ref('profile_sizes') }} as profile_sizes
        on profile_abstracts.profile = profile_sizes.profile
    inner join {{ ref('modelled_abstracts') }} as modelled_abstracts
        on profile_abstracts.record = modelled_abstracts.record
    cross join {{ source('literature', 'settings') }} as settings
    where profile_abstracts.kind = 'ingredient'
        and profile_sizes.n_abstracts >= settings.map_min_abstracts
),

abstract_drugs as (
    select
        record,
        list(profile) as profiles
    from drug_abstracts
    group by record
),

-- Drugs are attached before the words are unnested, which spares a join on every word.
abstract_words as (
    select
        abstract_drugs.profiles,
        list_distinct(regexp_extract_all(lower(documents.text), '\pL[\pL\pN]+')) as words
    from {{ source('literature', 'documents') }} as documents
    inner join abstract_drugs on documents.record = abstract_drugs.record
),

drug_lists as (
    select
        unnest(profiles) as profile,
        words
    from abstract_words
),

drug_word_uses as (
    select
        profile,
        unnest(words) as word
    from drug_lists
)

select
    profile,
    word,
    count(*)::integer as n_abstracts
from drug_word_uses
group by profile, word
