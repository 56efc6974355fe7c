with listed as (
    select
        {{ ndc11('ndcnum') }} as ndc,
        -- As in "Amlodipine Besylate/Benazepril Hydrochloride" or "Insulin Glargine, Recombinant".
        trim(regexp_replace(unnest(regexp_split_to_array(lower(gennme), '[/;]')), ', .*', ''))
            as spelling,
        concat_ws(
            ' ', roads, mstfmds, if(roacd in ('DE', 'NS', 'OP', 'OT', 'TP', 'VG'), 'topical', null)
        ) as route
    from {{ source('vocabulary', 'red_book') }}
    where lower(coalesce(mstfmds, '')) != 'device'
)

select
    ndc,
    case spelling
        when 'apap' then 'acetaminophen'
        when 'asa' then 'aspirin'
        when 'hctz' then 'hydrochlorothiazide'
        else spelling
    end as spelling,
    route
from listed
where spelling != ''
