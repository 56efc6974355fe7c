{# A pool's index dates are hashed into this many buckets, and a trial samples whole buckets. #}
{% macro n_buckets() %}1024{% endmacro %}
