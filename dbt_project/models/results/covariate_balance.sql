with balance as (
    {{ published(of_trial=true) }}
),

-- The exact SMD of a yes/no covariate would undo the rounding of its means, so it is remade.
remade as (
    select
        balance.* exclude (smd_before, smd_after),
        {% for smd, mean in [('smd_before', 'mean'), ('smd_after', 'weighted_mean')] %}
            {% set p, q = 'balance.' ~ mean ~ '_users', 'balance.' ~ mean ~ '_comparators' %}
            {% set from_means %}
                ({{ p }} - {{ q }})
                / sqrt(greatest(({{ p }} * (1 - {{ p }}) + {{ q }} * (1 - {{ q }})) / 2, 1e-8))
            {% endset %}
            if(
                limits.min_cell_count > 1 and balance.n_with_users is not null,
                {{ significant(from_means, 3) }},
                balance.{{ smd }}
            ) as {{ smd }}{{ '' if loop.last else ',' }}
        {% endfor %}
    from balance
    inner join {{ ref('disclosure_limits') }} as limits on balance.run_id = limits.run_id
)

{{ declared_columns('remade') }}
