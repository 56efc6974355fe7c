{# Fails for each combination of the columns' values that more than one row has. #}
{% test grain(model, columns) %}
    select {{ columns | join(', ') }} from {{ model }}
    group by all
    having count(*) > 1
{% endtest %}
