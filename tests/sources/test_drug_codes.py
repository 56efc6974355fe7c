"""Which drug a code means on its day, and which class that drug is in."""

import pytest

from reindicate.errors import ReindicateError
from reindicate.warehouse import run_dbt
from tests.files.workbooks import archive
from tests.sources.deliveries import EXTRACT, build, quality, rows, write_study

INGREDIENTS = {
    1: "nifedipine",
    2: "atenolol",
    3: "infliximab",
    4: "desogestrel",
    5: "Inert Ingredients",
    6: "triamcinolone",
    7: "ranibizumab",
    8: "chlorthalidone",
}
# Each product has the id of its ingredient, plus 100.
PRODUCTS = {101: "Oral Tablet", 102: "Oral Tablet", 103: "Injection", 104: "Oral Tablet"}
PRODUCTS |= {105: "Oral Tablet", 106: "Oral Paste", 107: "Injection", 108: "Oral Tablet"}
ALWAYS = ("19700101", "20991231")
CODES = [
    ("NDC", "50000000101", 101, ALWAYS),
    ("NDC", "50000000201", 102, ALWAYS),
    ("NDC", "500000002", 102, ALWAYS),
    ("NDC", "50000000301", 101, ("20010101", "20121231")),
    ("NDC", "50000000301", 102, ("20150101", "20991231")),
    ("NDC", "50000000401", 110, ALWAYS),
    ("NDC", "50000000601", 106, ALWAYS),
    ("NDC", "50000000801", 108, ALWAYS),
    ("HCPCS", "J1745", 103, ALWAYS),
    ("HCPCS", "J2778", 107, ALWAYS),
    ("HCPCS", "G0008", 900, ALWAYS),
]
ATC = {
    301: ("C08CA05", "nifedipine; oral", {1: "Maps to"}),
    302: ("C07AB03", "atenolol; systemic", {2: "Maps to"}),
    303: ("C07FB03", "untitled", {1: "Maps to", 2: "Maps to"}),
    304: ("C07CB03", "untitled", {2: "Maps to", 8: "ATC - RxNorm sec up"}),
    305: ("C08CA55", "nifedipine, combinations", {1: "Maps to"}),
    306: ("C07FB", "Beta blocking agents and calcium channel blockers", {}),
}
FILLS = {
    1: "50000000101,2013-01-01",
    2: "50000000299,2013-01-01",
    3: "500000002,2013-01-01",
    4: "50000-0002,2013-01-01",
    5: "50000000301,2012-12-31",
    6: "50000000301,2013-01-01",
    7: "50000000301,2015-01-01",
    8: "50000000401,2013-01-01",
    9: "50000000601,2013-01-01",
    10: "5.0000000801E10,2013-01-01",
    11: "60000000101,2013-01-01",
    12: "60000000201,2013-01-01",
    13: "60000000301,2013-01-01",
    14: "60000000401,2013-01-01",
}
RED_BOOK = """NDCNUM,GENNME,ROADS,MSTFMDS
60000000101,Atenolol/Chlorthalidone,Oral,Tablet
60000000201,Timolol Maleate,Ophthalmic,Solution
60000000301,Calcium Acetate,Oral,Capsule
60000000401,APAP/Oxycodone Hydrochloride,Oral,Tablet
"""


def table(header, lines, separator=","):
    return "".join(separator.join(map(str, line)) + "\n" for line in [header.split(), *lines])


def rrf(lines):
    return "".join(line + "\n" for line in lines)


def vocabulary():
    concepts = [(n, name, "RxNorm", "Ingredient", n, *ALWAYS) for n, name in INGREDIENTS.items()]
    concepts += [
        (n, f"{INGREDIENTS[n - 100]} 1 MG {form}", "RxNorm", "Clinical Drug", n, *ALWAYS)
        for n, form in PRODUCTS.items()
    ]
    concepts += [(110, "Pack", "RxNorm", "Clinical Pack", 110, *ALWAYS)]
    concepts += [(900, "Vaccination", "SNOMED", "Procedure", 900, *ALWAYS)]
    concepts += [
        (n, "x", kind, "x", code, *days) for n, (kind, code, _, days) in enumerate(CODES, 200)
    ]
    concepts += [(n, name, "ATC", "ATC", code, *ALWAYS) for n, (code, name, _) in ATC.items()]
    links = [(n, product, "Maps to") for n, (_, _, product, _) in enumerate(CODES, 200)]
    links += [(110, 104, "Contains"), (110, 105, "Contains")]
    links += [(n, *link) for n, (_, _, linked) in ATC.items() for link in linked.items()]
    ancestors = [(product - 100, product) for product in PRODUCTS] + [(306, 1), (303, 1)]
    header = "concept_id concept_name vocabulary_id concept_class_id concept_code"
    return {
        "CONCEPT.csv": table(f"{header} valid_start_date valid_end_date", concepts, "\t"),
        "CONCEPT_RELATIONSHIP.csv": table("concept_id_1 concept_id_2 relationship_id", links),
        "CONCEPT_ANCESTOR.csv": table("ancestor_concept_id descendant_concept_id", ancestors),
        "RXNCONSO.RRF": rrf(
            f"{rxcui}|ENG||||||1||||{sab}|{tty}|{code}|{name}||N||"
            for rxcui, sab, tty, code, name in [
                (70, "RXNORM", "IN", 70, "valproate"),
                (71, "RXNORM", "PIN", 71, "valproic acid"),
                (71, "ATC", "IN", "N03AG01", "valproic acid"),
                (72, "RXNORM", "IN", 72, "ibuprofen"),
                *((72, "ATC", "IN", code, "ibuprofen") for code in ("C01EB16", "M01AE01")),
                (72, "ATC", "IN", "M01AE51", "ibuprofen, combinations"),
            ]
        ),
        "RXNREL.RRF": rrf(["70||CUI|RO|71||CUI|form_of|||RXNORM||||||"]),
    }


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    people = [(person, 1950, 1, "2011-01-01", "2016-12-31") for person in range(1, 100)]
    fills = [(person, fill, 30) for person, fill in FILLS.items()]
    # The vocabulary lacks half of 2011's codes, and none of 2016's.
    fills += [(50 + n, f"{5 + n % 2 * 2}0000000101,2011-06-01", 30) for n in range(40)]
    fills += [(50 + n, "50000000101,2016-06-01", 30) for n in range(40)]
    services = [(20, "J1745"), (20, "96413"), (21, "j2778 "), (22, "G0008"), (23, "J9999")]
    files = {
        "claims/ccaet131.csv": table("ENROLID DOBYR SEX DTSTART DTEND", people),
        "claims/ccaed131.csv": table("ENROLID NDCNUM SVCDATE DAYSUPP", fills),
        "claims/ccaeo131.csv": table(
            "ENROLID PROC1 SVCDATE DX1", [(*service, "2013-01-01", 4019) for service in services]
        ),
        "claims/redbook.csv": RED_BOOK,
        "claims/manual.pdf": "",
        "claims/stray.bin": "a",
        # Athena's archive, and a changed copy of one file beside it.
        "vocabulary/athena.zip": archive(vocabulary()),
        "vocabulary/CONCEPT.csv": vocabulary()["CONCEPT.csv"] + "\n",
    }
    return build(write_study(tmp_path_factory.mktemp("drug_codes"), files))


def drugs_of(warehouse, *people):
    return rows(
        warehouse,
        "select person_id, ingredient_name || if(is_systemic, '', ' (local)') "
        "from omop.drug_exposure join omop.ingredient using (ingredient_id) "
        f"where person_id in {list(people)}",
    )


def test_an_unknown_package_maps_by_its_nine_digit_product(warehouse):
    assert drugs_of(warehouse, 2, 3, 4) == [(person, "atenolol") for person in (2, 3, 4)]


def test_a_reused_ndc_means_what_it_meant_on_the_day(warehouse):
    assert drugs_of(warehouse, 5, 6, 7) == [(5, "nifedipine"), (7, "atenolol")]
    assert quality(warehouse, "marketscan_pharmacy", "dropped") == {
        "drug code not valid on that date": 1,
        "unmapped drug code": 20,
    }


def test_inert_pills_are_no_drug_and_dental_paste_is_local(warehouse):
    assert drugs_of(warehouse, 8, 9) == [(8, "desogestrel"), (9, "triamcinolone (local)")]


def test_scientific_notation_with_every_digit_is_read(warehouse):
    assert drugs_of(warehouse, 10) == [(10, "chlorthalidone")]


def test_red_book_names_ingredients_and_routes(warehouse):
    assert drugs_of(warehouse, 11, 12, 13, 14) == [
        (11, "atenolol"),
        (11, "chlorthalidone"),
        (12, "timolol (local)"),
        (13, "calcium acetate"),
        (14, "acetaminophen"),
        (14, "oxycodone"),
    ]
    assert rows(warehouse, "select ingredient_id from omop.drug_exposure where person_id = 11") == [
        ("2",),
        ("8",),
    ]


def test_a_billed_drug_is_an_exposure_and_its_codes_are_no_covariates(warehouse):
    assert drugs_of(warehouse, 20, 21, 22, 23) == [(20, "infliximab"), (21, "ranibizumab (local)")]
    assert list(quality(warehouse, "drugs", "administered").values()) == [2]
    assert quality(warehouse, "drugs", "merged") == {}
    groups = rows(warehouse, "select code, group_id from omop.event_codes where domain ^@ 'proc'")
    assert groups == [
        ("96413", None),
        ("G0008", "hcpcs:g00"),
        ("J1745", None),
        ("J2778", None),
        ("J9999", "hcpcs:j99"),
    ]


def test_classes_come_from_codes_of_one_ingredient_or_its_precise_form(warehouse):
    assert rows(
        warehouse,
        "select ingredient_name, atc_code, is_primary "
        "from omop.ingredient_class join omop.ingredient using (ingredient_id)",
    ) == [
        ("atenolol", "C07AB03", True),
        ("ibuprofen", "C01EB16", False),
        ("ibuprofen", "M01AE01", True),
        ("nifedipine", "C08CA05", True),
        ("valproate", "N03AG01", True),
    ]


def test_years_in_which_fewer_fills_map_are_called_out(warehouse):
    [warning] = quality(warehouse, "drugs", "unmapped_years")
    assert warning.startswith("fewer fills map in 2011 (as few as 50%) than later (100%)")


def test_files_that_were_not_read_are_listed(warehouse):
    listed = "select detail, severity from quality.data_quality where source_table = 'files'"
    assert rows(warehouse, listed) == [
        ("claims/manual.pdf: a document or program", "info"),
        ("claims/stray.bin: neither its name nor its columns are those of a table", "warning"),
    ]


@pytest.mark.parametrize(
    ("code", "cause"), [("5.48685E+10", "spreadsheet rounded"), ("statin", "neither NDCs nor")]
)
def test_a_file_of_malformed_codes_stops_the_run(tmp_path, code, cause):
    fills = table("ENROLID NDCNUM SVCDATE DAYSUPP", [(1, code, "2013-01-01", 30)] * 5)
    with pytest.raises(ReindicateError, match=f"claims/drug/drug13.csv holds .*{cause}"):
        run_dbt(
            write_study(tmp_path, EXTRACT | {"claims/drug/drug13.csv": fills}),
            ["+mapping_rates"],
            read_claims=True,
        )
