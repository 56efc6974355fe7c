-- Nothing fills this table yet.
{{ published() }}
