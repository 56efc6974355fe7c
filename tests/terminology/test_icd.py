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
