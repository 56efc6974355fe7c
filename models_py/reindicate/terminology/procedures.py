"""Procedure codes and ranges, as people type them."""

import re
from collections.abc import Collection

from reindicate.terminology.icd import DASH, CodeRange

# By OMOP's names for the vocabularies. An ICD code may be a prefix.
SHAPES = {
    "CPT4": re.compile(r"\d{4}[\dFMTU]", re.ASCII),
    "HCPCS": re.compile(r"[A-V]\d{4}", re.ASCII),
    "ICD9Proc": re.compile(r"\d\d(\.?\d\d?)?", re.ASCII),
    "ICD10PCS": re.compile(r"[\dB-DF-HX][\dA-Z]{2,6}", re.ASCII),
}
# Most of ICD-10-PCS starts with 0. So do the first chapters of ICD-9, and CPT up to 01999.
EITHER_ICD = re.compile(r"0\d{2,3}", re.ASCII)
ABOVE_ANAESTHESIA = re.compile(r"0[2-9]\d{3}", re.ASCII)


def procedure_range(typed: str, vocabularies: Collection[str] = SHAPES) -> tuple[str, CodeRange]:
    """The first of these vocabularies whose shape a code or range has, and its undotted codes."""
    ends = [re.sub(r"\.?[*%]+$", "", end) for end in DASH.split(typed.strip().upper())]
    if len(vocabularies) > 1 and "ICD10PCS" in vocabularies and "." not in typed:
        if typed.strip().endswith(("*", "%")) or ABOVE_ANAESTHESIA.fullmatch(ends[0]):
            vocabularies = ["ICD10PCS", *vocabularies]
        elif EITHER_ICD.fullmatch(ends[0]):
            raise ValueError(
                f"{typed!r} could be of ICD-9 or of ICD-10-PCS; "
                f"write {ends[0][:2]}.{ends[0][2:]} or {ends[0]}*"
            )
    for vocabulary in vocabularies:
        if len(ends) <= 2 and all(map(SHAPES[vocabulary].fullmatch, ends)):
            first, last = ends[0].replace(".", ""), ends[-1].replace(".", "")
            if first[: len(last)] > last:
                raise ValueError(f"the range {typed!r} runs backwards; put its lower code first")
            return vocabulary, CodeRange(first, last)
    raise ValueError(
        f"{typed[:40]!r} is not a procedure code of {' or '.join(vocabularies)}; "
        "write a code or a range with its leading zeros, such as 33510-33536, 36.1 or 0210*"
    )
