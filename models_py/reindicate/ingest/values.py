"""SQL that reads a file's column as an id, a number or a list of codes.

Each has a short path for clean values, so that only dirty ones pay for patterns.
"""

import re

from reindicate.ingest.files.scans import FRACTIONAL_TYPES, Column
from reindicate.sql import literal

BLANKS = "('', '.', '-', 'NA', 'N/A', '#N/A', 'NAN', 'NULL', 'NONE', '\\N', '<NA>')"
DATE_LIKE = r"\d{1,6}|(\d\d?|\d{4})[-/. ](\d\d?|[A-Za-z]{3})([-/. ](\d\d?|\d{4}))?"
# With the thousands separators of any country, India's included, and perhaps empty decimals.
GROUPED_DIGITS = r"[1-9]\d{0,2}(,\d\d)*([,.' \x{a0}\x{202f}\x{2009}\x{2019}]\d{3})+([.,]00?)?"
EXACT_IN_A_DOUBLE = 2**53


def refusal(column: Column, cause: str, value: str | None = None) -> str:
    """SQL that stops the read. The file's name is added where the error is caught."""
    start = literal(f"reindicate: column {column.name} holds ")
    shown = f"{_quoted(value)} || ', ' || " if value else ""
    return f"error({start} || {shown}{literal(cause)})"


def _quoted(value: str) -> str:
    """Under a wrong header a cell may hold a name or an id, of which only the shape is shown."""
    shape = f"regexp_replace(regexp_replace(left({value}, 24), '\\pL', 'x', 'g'), '\\d', '9', 'g')"
    return f"""case when regexp_full_match({value}, '{DATE_LIKE}') then '''' || {value}
        else 'text shaped like ''' || {shape} end || '''' """


def trimmed(column: Column) -> str:
    return f"trim({column.text}, ' \t\u00a0\"''')"


def id_sql(column: Column) -> str:
    """Read a whole number as itself, however it was saved, and other text as a stable hash."""
    if column.type in ("BIGINT", "INTEGER", "UINTEGER", "SMALLINT"):
        return column.sql
    rounded = refusal(column, "ids that were rounded when saved; export them again as text")
    if column.type in ("DOUBLE", "FLOAT"):
        exact = EXACT_IN_A_DOUBLE if column.type == "DOUBLE" else 2**24
        return f"""case
            when isnan({column.sql}) then null
            when abs({column.sql}) > {exact} then {rounded}
            when {column.sql} = trunc({column.sql}) then {column.sql}::bigint
            else {_hashed(column.text)} end"""
    text, value = column.text, trimmed(column)
    ambiguous = refusal(
        column, "ids such as 12.000, which may be 12 or 12000; export them as plain digits"
    )
    return f"""case
        when not {text} glob '*[!0-9]*'
            then coalesce(try_cast({text} as bigint), {_hashed(f"nullif({text}, '')")})
        when strlen({text}) > 4 and regexp_full_match({text}, '[\\deE-]*[A-DF-Za-df-z][\\w-]*')
            then {_hashed(text)}
        when upper({value}) in {BLANKS} then null
        when regexp_full_match({value}, '[1-9]\\d?\\d?\\.000') then {ambiguous}
        when regexp_full_match({value}, '-?\\d+(\\.0*|,00?)?') then coalesce(
            try_cast(regexp_extract({value}, '-?\\d+') as bigint), {_hashed(value)})
        when regexp_full_match({value}, {literal(GROUPED_DIGITS)}) then coalesce(
            try_cast(regexp_replace({value}, '[.,]00?$|\\D', '', 'g') as bigint), {_hashed(value)})
        when contains({text}, '+') and regexp_full_match({value}, '\\d(\\.\\d+)?[eE]\\+\\d+')
            then case when contains({text}, 'e') and {value}::double < 1e15
                then {value}::double::bigint else {rounded} end
        else {_hashed(value)} end"""


def id_text_sql(column: Column) -> str:
    """The id as it was written, where that is not simply its number."""
    return f"case when try_cast({column.text} as bigint) is null then {trimmed(column)} end"


def number_sql(column: Column) -> str:
    if column.type != "VARCHAR":
        return f"try_cast({column.sql} as double)"
    value = f"translate({trimmed(column)}, '\u2212\u00a0\u202f', '-')"
    signed = f"regexp_replace({value}, '^\\((.*)\\)$|^(.*)-$', '-\\1\\2')"
    plain = f"""case when regexp_full_match({signed}, '-?\\d{{1,3}}(,\\d{{3}})+(\\.\\d*)?')
        then replace({signed}, ',', '') else replace({signed}, ',', '.') end"""
    unreadable = refusal(column, "which is not a number; correct it", value)
    return f"""coalesce(try_cast({column.sql} as double), case
        when {column.sql} is null then null
        when upper({value}) in ('Y', 'YES', 'TRUE', 'T') then 1
        when upper({value}) in ('N', 'NO', 'FALSE', 'F') then 0
        when regexp_matches({value}, '\\d')
            then coalesce(try_cast({plain} as double), {unreadable}) end)"""


def integer_sql(column: Column) -> str:
    return f"try_cast({number_sql(column)} as integer)"


def sign_sql(column: Column) -> str:
    """A quantity is read only to recognise reversals, so its sign is enough."""
    return f"""coalesce(sign(try_cast({column.sql} as double)), case
        when regexp_matches({column.text}, '^\\s*[-(\u2212].*[1-9]|[1-9].*-\\s*$') then -1 end)"""


def codes_sql(columns: list[Column]) -> str:
    """List the codes that are not empty. dbt cleans them, once per distinct code."""
    codes = ", ".join(_code(column) for column in columns)
    return f"string_split(nullif(concat_ws('|', {codes}), ''), '|')"


def integers_sql(columns: list[Column]) -> str:
    """List the numbers in the order of their columns' suffixes: ENRIND3 comes third."""
    by_position = {int(re.sub(r"\D", "", column.name) or 1): column for column in columns}
    listed = (by_position.get(position) for position in range(1, min(max(by_position), 99) + 1))
    return f"[{', '.join(integer_sql(column) if column else 'null' for column in listed)}]"


def _code(column: Column) -> str:
    if column.type.startswith(FRACTIONAL_TYPES):
        return f"nullif({column.text}, 'nan')"
    return f"nullif({column.text}, '')"


def _hashed(text: str) -> str:
    return f"(md5_number_upper({text}) >> 1)::bigint"
