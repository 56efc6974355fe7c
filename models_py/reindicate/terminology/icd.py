"""ICD codes and ranges, as people type them in studies, code lists and tables of indications."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

IcdVersion = Literal[9, 10]

_SHAPES = {
    9: re.compile(r"(\d{3}|V\d{2})(\.?\d{1,2})?|E\d{3}(\.?\d)?", re.ASCII),
    10: re.compile(r"([A-Z]\d|QA)[\dA-Z](\.?[\dA-Z]{1,4})?", re.ASCII),
}
_EXAMPLES = {9: "042, 434.91 or 410-414", 10: "I50, I63.9 or I20-I25"}
DASH = re.compile("\\s*[-\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]\\s*")
# 428.x and I50.* mean the prefix. A final ICD-10 placeholder X selects the same codes as none.
_OPEN_ENDED = re.compile(r"(.{3,}?)\.?[X*%]*")
_ANY_FOURTH_DIGIT = re.compile(r"(\d{3})\.?[X*](\d)", re.ASCII)
# ICD-10-CM lists each of these categories after the one given, not where its text would sort.
_LISTED_AFTER = {"C4A": "C43", "C7A": "C75", "C7B": "C75", "D3A": "D36", "M1A": "M09", "Z3A": "Z36"}


@dataclass(frozen=True)
class CodeRange:
    """The codes from `first` to `last`, and those that start with `last`. Neither has a dot."""

    first: str
    last: str

    def __contains__(self, code: str) -> bool:
        return self.first <= code and code[: len(self.last)] <= self.last


def icd_ranges(typed: str, version: IcdVersion) -> list[CodeRange]:
    """Read one code, prefix or range. Raises ValueError, with advice, for anything else.

    A range follows ICD's own order, so it may take several ranges of text: M05-M14 includes M1A.
    """
    text = typed.strip().upper()
    if version == 9 and (wildcard := _ANY_FOURTH_DIGIT.fullmatch(text)):
        codes = [f"{wildcard[1]}{digit}{wildcard[2]}" for digit in range(10)]
        return [CodeRange(code, code) for code in codes]
    ends = [_prefix(end, version) for end in DASH.split(text)]
    if len(ends) > 2 or not all(ends):
        raise ValueError(
            f"{typed[:40]!r} is not an ICD-{version} code; "
            f"write a prefix or a range with its leading zeros, such as {_EXAMPLES[version]}"
        )
    first, last = ends[0], ends[-1]
    if _place(first[: len(last)]) > _place(last):
        raise ValueError(f"the range {typed!r} runs backwards; follow ICD's order")
    return _text_ranges(first, last) if first[:3] != last[:3] else [CodeRange(first, last)]


def listed_ranges(cell: str, version: IcdVersion) -> list[CodeRange]:
    """The diagnoses in a cell of a published table, such as `410-414.99|428.x`.

    Such tables also hold procedure codes like 36.1, which are left out. A whole number of one or
    two digits has lost its zeros in a spreadsheet: 42 is 042.
    """
    ranges = []
    for entry in re.split(r"[|;,\s]+", DASH.sub("-", cell)):
        with suppress(ValueError):
            ranges += icd_ranges(entry.zfill(3) if entry.isdigit() else entry, version)
    return ranges


def _prefix(text: str, version: IcdVersion) -> str:
    stem = _OPEN_ENDED.fullmatch(text)
    return stem[1].replace(".", "") if stem and _SHAPES[version].fullmatch(stem[1]) else ""


def _place(code: str) -> tuple[str, str, str]:
    """A key that sorts codes as ICD lists them."""
    category = code[:3]
    return _LISTED_AFTER.get(category, category), category * (category in _LISTED_AFTER), code


def _text_ranges(first: str, last: str) -> list[CodeRange]:
    """Cover a range of several categories with ranges in the order of text."""
    after_first, before_last = _LISTED_AFTER.get(first[:3]), _LISTED_AFTER.get(last[:3])
    start = _next_category(after_first) if after_first else first
    end = before_last or last
    ranges, misplaced = [], []
    for category in sorted(_LISTED_AFTER):
        is_listed_inside = _place(first[:3]) <= _place(category) <= _place(last[:3])
        sorts_inside = category in CodeRange(start, end)
        if is_listed_inside == sorts_inside and category not in (first[:3], last[:3]):
            continue
        if is_listed_inside:
            ends = (code if code[:3] == category else category for code in (first, last))
            misplaced.append(CodeRange(*ends))
        if sorts_inside:
            ranges.append(CodeRange(start, category[:2] + ("9" if category[2] == "A" else "A")))
            start = category[:2] + chr(ord(category[2]) + 1)
    ranges.append(CodeRange(start, end))
    return [each for each in ranges if each.first[: len(each.last)] <= each.last] + misplaced


def _next_category(category: str) -> str:
    return f"{category[0]}{int(category[1:]) + 1:02}"
