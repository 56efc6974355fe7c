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
_DASH = re.compile("\\s*[-\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]\\s*")
# 428.x and I50.* mean the prefix. A final ICD-10 placeholder X selects the same codes as none.
_OPEN_ENDED = re.compile(r"(.{3,}?)\.?[X*%]*")
_ANY_FOURTH_DIGIT = re.compile(r"(\d{3})\.?[X*](\d)", re.ASCII)


@dataclass(frozen=True)
class CodeRange:
    """The codes from `first` to `last`, and those that start with `last`. Neither has a dot."""

    first: str
    last: str

    def __contains__(self, code: str) -> bool:
        return self.first <= code and code[: len(self.last)] <= self.last


def icd_ranges(typed: str, version: IcdVersion) -> list[CodeRange]:
    """Read one code, prefix or range. Raises ValueError, with advice, for anything else."""
    text = typed.strip().upper()
    if version == 9 and (wildcard := _ANY_FOURTH_DIGIT.fullmatch(text)):
        codes = [f"{wildcard[1]}{digit}{wildcard[2]}" for digit in range(10)]
        return [CodeRange(code, code) for code in codes]
    ends = [_prefix(end, version) for end in _DASH.split(text)]
    if len(ends) > 2 or not all(ends):
        raise ValueError(
            f"{typed[:40]!r} is not an ICD-{version} code; "
            f"write a prefix or a range with its leading zeros, such as {_EXAMPLES[version]}"
        )
    first, last = ends[0], ends[-1]
    if first[: len(last)] > last:
        raise ValueError(f"the range {typed!r} runs backwards; put its lower code first")
    return [CodeRange(first, last)]


def listed_ranges(cell: str, version: IcdVersion) -> list[CodeRange]:
    """The diagnoses in a cell of a published table, such as `410-414.99|428.x`.

    Such tables also hold procedure codes like 36.1, which are left out. A whole number of one or
    two digits has lost its zeros in a spreadsheet: 42 is 042.
    """
    ranges = []
    for entry in re.split(r"[|;,\s]+", _DASH.sub("-", cell)):
        with suppress(ValueError):
            ranges += icd_ranges(entry.zfill(3) if entry.isdigit() else entry, version)
    return ranges


def _prefix(text: str, version: IcdVersion) -> str:
    stem = _OPEN_ENDED.fullmatch(text)
    return stem[1].replace(".", "") if stem and _SHAPES[version].fullmatch(stem[1]) else ""
