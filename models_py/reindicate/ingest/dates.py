"""SQL that reads dates in their usual spellings, and refuses those that could mean two days."""

import re
from collections.abc import Sequence

from reindicate.errors import ReindicateError
from reindicate.ingest.files.scans import Column
from reindicate.ingest.values import refusal, trimmed
from reindicate.sql import literal

DAY_ZERO = {"sas": "1960-01-01", "excel": "1899-12-30"}
DAY_NUMBER = re.compile(r"-?\d{1,6}(\.0*)?")
UNAMBIGUOUS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d%b%Y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y"]
UNAMBIGUOUS += ["%b %d, %Y", "%B %d, %Y", "%b %d %Y"]
MONTH_FIRST = ["%m/%d/%Y", "%m-%d-%Y"]
DAY_FIRST = ["%d/%m/%Y", "%d-%m-%Y"]
EITHER_WAY = re.compile(r"(0?[1-9]|1[0-2])[/-](0?[1-9]|1[0-2])[/-]\d{4}")
TIME_OF_DAY = r"[ T:]\d{1,2}:\d\d.*$|\.0+$"
# A two-digit year parses as the first century.
EARLIEST = "date '1800-01-01'"


def date_sql(column: Column, sample: Sequence[str], date_format: str | None) -> str:
    """`sample` holds some of the file's dates, which tell the spelling to try first."""
    if column.type.startswith(("DATE", "TIMESTAMP")):
        # A time whose zone is not known is read in UTC, so that the day is the same on any machine.
        zone = " at time zone 'UTC'" if column.is_zoned else ""
        return f"({column.sql}{zone})::date"
    value = f"regexp_replace({trimmed(column)}, '{TIME_OF_DAY}', '')"
    stated = [date_format] if date_format and date_format not in DAY_ZERO else []
    readings = [_parsed(trimmed(column), stated), _parsed(value, stated)] if stated else []
    numbering = _day_numbering(column, sample, date_format)
    if numbering:
        number = f"try_cast({column.sql} as integer)"
        day = f"date '{DAY_ZERO[numbering]}' + {number}"
        readings.append(f"case when {number} between -58000 and 999999 then {day} end")
    elif not stated:
        readings.append(_commonest_reading(column, sample))
    readings += [
        f"case when length({value}) = 8 then {_parsed(value, ['%Y%m%d'])} end",
        _parsed(value, UNAMBIGUOUS + ([] if stated else MONTH_FIRST)),
        _unread(column, value, is_stated=bool(stated)),
    ]
    return f"case when {column.sql} is not null then coalesce({', '.join(readings)}) end"


def could_be_day_first(sample: Sequence[str]) -> bool:
    """Whether each of these dates has a valid reading with the day first too."""
    return bool(sample) and all(EITHER_WAY.match(text) for text in sample)


def day_first_signs_sql(dates: str) -> str:
    """SQL for whether a column that was read month first has too few days of the month to be so.

    Either many dates all avoid the 13th to the 31st, or the firsts of months fell into January.
    """
    return f"""max(day({dates})) <= 12 and count(distinct day({dates})) >= 6
        and (count(distinct {dates}) >= 50 or max(month({dates})) = 1)"""


def _parsed(text: str, formats: list[str]) -> str:
    listed = ", ".join(map(literal, formats))
    return f"nullif(greatest(try_strptime({text}, [{listed}])::date, {EARLIEST}), {EARLIEST})"


def _commonest_reading(column: Column, sample: Sequence[str]) -> str:
    first, text = sample[0] if sample else "", column.text
    if re.fullmatch(r"\d\d?/\d\d?/\d{4}", first):
        shape, reading = f"{text} like '%/2___'", f"try_strptime({text}, '%m/%d/%Y')"
    elif re.fullmatch(r"\d{8}", first):
        shape, reading = f"{text} like '2_______'", f"try_strptime({text}, '%Y%m%d')"
    else:
        shape = f"{text} like '2___-%' or {text} like '19__-%'"
        reading = f"try_cast({text} as date)"
    return f"case when {shape} then {reading}::date end"


def _unread(column: Column, value: str, is_stated: bool) -> str:
    """A placeholder or an impossible day is null. Any other spelling stops the read."""
    other_order = _parsed(value, MONTH_FIRST if is_stated else DAY_FIRST)
    swapped = (
        "which is not in source.date_format; correct the file or that setting"
        if is_stated
        else 'which has the day first; set source.date_format: "%d/%m/%Y"'
    )
    unknown = 'which is ambiguous or not a date; set source.date_format, as in "%m/%d/%y"'
    impossible = r"[0 ./-]*|9{4,}|\d\d?/\d\d?/\d{4}|\d{4}-\d\d?-\d\d?|(18|19|20)\d{6}|\D*"
    return f"""case
        when {other_order} is not null then {refusal(column, swapped, value)}
        when not regexp_full_match({value}, '{impossible}') then {refusal(column, unknown, value)}
        end"""


def _day_numbering(column: Column, sample: Sequence[str], date_format: str | None) -> str | None:
    if date_format in DAY_ZERO:
        return date_format
    numbers = [int(float(text)) for text in sample if DAY_NUMBER.fullmatch(text)]
    if (
        not any(numbers)
        or 2 * len(numbers) <= len(sample)
        or re.search("%y%|%d%", date_format or "")
    ):
        return None
    rivals = {
        "an Excel day number": all(25_000 <= number <= 55_000 for number in numbers),
        "a year": all(1880 <= number <= 2100 for number in numbers),
        "YYMMDD": all(re.fullmatch(r"\d\d(0[1-9]|1[0-2])[0-3]\d", text) for text in sample),
    }
    for rival, fits in rivals.items():
        if fits and column.type == "VARCHAR":
            raise AmbiguousDateError(
                f"column {column.name} holds '{numbers[0]}', which may be a SAS day number or "
                f"{rival}; set source.date_format to sas, excel or a pattern"
            )
    return "sas"


class AmbiguousDateError(ReindicateError):
    """Names the column; the caller adds the file."""
