import random

import pytest

from reindicate.terminology.icd import CodeRange, icd_ranges, listed_ranges


@pytest.mark.parametrize(
    ("typed", "version", "first", "last"),
    [
        ("042", 9, "042", "042"),
        ("410.10", 9, "41010", "41010"),
        ("41010", 9, "41010", "41010"),
        ("410 \N{EN DASH} 414", 9, "410", "414"),
        ("433.1-433", 9, "4331", "433"),
        ("428.xx", 9, "428", "428"),
        ("v12.54", 9, "V1254", "V1254"),
        ("E830.0", 9, "E8300", "E8300"),
        ("E83.00", 10, "E8300", "E8300"),
        ("i50.*", 10, "I50", "I50"),
        ("O00-O9A", 10, "O00", "O9A"),
        ("T36.0X1A", 10, "T360X1A", "T360X1A"),
    ],
)
def test_codes_as_typed(typed, version, first, last):
    assert icd_ranges(typed, version) == [CodeRange(first, last)]


def test_a_wildcard_stands_for_the_fourth_digit():
    assert [codes.first for codes in icd_ranges("433.x1", 9)] == [f"433{d}1" for d in range(10)]


@pytest.mark.parametrize(
    ("cell", "ranges"),
    [
        ("428.x", [("428", "428")]),
        ("36.1", []),
        ("42", [("042", "042")]),
        ("686.8|041.9", [("6868", "6868"), ("0419", "0419")]),
        ("410 - 414.99; 428 (heart failure)", [("410", "41499"), ("428", "428")]),
    ],
)
def test_a_table_cell_gives_its_diagnoses_only(cell, ranges):
    assert listed_ranges(cell, 9) == [CodeRange(*ends) for ends in ranges]


def test_ranges_follow_the_order_in_which_icd10cm_lists_its_categories():
    listed = [f"{letter}{number:02}" for letter in "CDMZ" for number in range(100)]
    for category, before in [
        ("C4A", "C44"),
        ("C7A", "C76"),
        ("C7B", "C76"),
        ("D3A", "D37"),
        ("M1A", "M10"),
        ("Z3A", "Z37"),
    ]:
        listed.insert(listed.index(before), category)
    codes = [category + digit for category in listed for digit in "019"]
    near = [place for place, code in enumerate(codes) if code[:2] in "C4 C7 C8 D3 M0 M1 Z3 Z4"]
    odd = [place for place, code in enumerate(codes) if code[2] in "AB"]
    rng = random.Random(0)
    for _ in range(300):
        first, last = sorted(rng.choice(rng.choice([near, odd])) for _ in range(2))
        ranges = icd_ranges(f"{codes[first]}-{codes[last]}", 10)
        assert [code for code in codes if any(code in each for each in ranges)] == codes[
            first : last + 1
        ]


@pytest.mark.parametrize(
    ("typed", "code", "is_inside"),
    [
        ("M05-M14", "M1A00X0", True),
        ("M15-M25", "M1A00X0", False),
        ("C43-C44", "C4A0", True),
        ("C45-C50", "C4A0", False),
        ("C00-C75", "C7A00", False),
        ("D37-D48", "D3A00", False),
        ("Z30-Z39", "Z3A01", True),
    ],
)
def test_blocks_hold_their_lettered_categories(typed, code, is_inside):
    assert any(code in each for each in icd_ranges(typed, 10)) == is_inside
