import pytest

from reindicate.terminology.procedures import procedure_range


@pytest.mark.parametrize(
    ("typed", "vocabulary", "first"),
    [
        ("33510-33536", "CPT4", "33510"),
        ("00562", "CPT4", "00562"),
        ("j1745", "HCPCS", "J1745"),
        ("36.1", "ICD9Proc", "361"),
        ("3615", "ICD9Proc", "3615"),
        ("02.1", "ICD9Proc", "021"),
        ("021*", "ICD10PCS", "021"),
        ("02100", "ICD10PCS", "02100"),
        ("B2111*", "ICD10PCS", "B2111"),
        ("0210093", "ICD10PCS", "0210093"),
    ],
)
def test_a_procedure_code_is_told_by_its_shape(typed, vocabulary, first):
    found, codes = procedure_range(typed)
    assert (found, codes.first) == (vocabulary, first)


def test_a_code_of_either_icd_is_refused_unless_its_system_is_given():
    with pytest.raises(ValueError, match=r"write 02\.1 or 021\*"):
        procedure_range("021")
    assert procedure_range("021", ["ICD10PCS"])[0] == "ICD10PCS"
