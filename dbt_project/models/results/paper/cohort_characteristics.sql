select
    run_id,
    panel,
    series,
    bin_lower,
    bin_upper,
    -- The ages of both sexes add up to the cohort, and so does each other series but the outcomes.
    {{ withheld(
        is_hidden_part(
            'n_people',
            "run_id, panel, if(panel = 'age_at_diagnosis', '', series)",
            'series, bin_lower'
        ),
        'n_people'
    ) }}
from {{ with_run(stored('cohort_characteristics')) }}
