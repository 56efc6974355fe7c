select null::bigint as person_id
where false
