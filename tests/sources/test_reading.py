"""From files to raw tables: spellings, file types, file names and what is refused."""

import gzip
import io
import json
import shutil
import struct
from datetime import date, datetime

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from reindicate.errors import ReindicateError
from tests.files.workbooks import archive
from tests.sources.deliveries import EXTRACT, STATIN, load, rows, write_sas, write_study

DRUGS = "claims/drug/drug12.csv"
HEADER = "ENROLID,NDCNUM,SVCDATE,DAYSUPP\n"
FILLS = "select enrolid, svcdate, daysupp from raw.marketscan_pharmacy"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Swap the pharmacy file of one delivery, so that only that file is read each time."""
    root = tmp_path_factory.mktemp("reading")
    write_study(root, EXTRACT)

    def read(content, name=DRUGS, **source):
        for old in (root / "claims" / "drug").iterdir():
            old.unlink()
        folder = write_study(root, {name: content}, **source)
        load(folder)
        return rows(folder, FILLS)

    return read


def fills_on(*dates):
    return HEADER + "".join(f'1,{STATIN},"{day}",30\n' for day in dates)


def parquet(**columns):
    file = io.BytesIO()
    pl.DataFrame(columns).write_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("spellings", "date_format"),
    [
        (["2012-03-04", "2012-11-25"], None),
        (["3/4/2012", "11/25/2012"], None),
        (["20120304", "20121125.0"], None),
        (["04MAR2012", "25nov2012:00:00:00"], None),
        (["19056", "19322.0"], None),
        (["2012-03-04 00:00:00", "2012-11-25T23:59:59Z"], None),
        ([" 03/04/2012 12:00 AM", "2012/11/25"], None),
        (["04/03/2012", "25/11/2012"], "%d/%m/%Y"),
        (["04.03.2012", "2012-11-25"], "DD.MM.YYYY"),
        (["3/4/12", "11/25/12"], "%m/%d/%y"),
        (["120304", "121125"], "%y%m%d"),
        (["40972", "41238"], "excel"),
    ],
)
def test_date_spellings(read, tmp_path, spellings, date_format):
    others = {
        name: text.replace("01/01/2012", "2012-01-01")
        .replace("12/31/2016", "2016-12-31")
        .replace("02/01/2012", "2012-02-01")
        for name, text in EXTRACT.items()
    }
    if date_format:
        folder = write_study(
            tmp_path, others | {DRUGS: fills_on(*spellings)}, date_format=date_format
        )
        load(folder)
        found = rows(folder, FILLS)
    else:
        found = read(fills_on(*spellings))
    assert found == [(1, "2012-03-04", 30), (1, "2012-11-25", 30)]


@pytest.mark.parametrize(
    ("spellings", "cause"),
    [
        (["04/03/2012"] * 3000 + ["25/11/2012"], "svcdate holds '25/11/2012', which has the day"),
        ([f"01/{month}/2012" for month in range(1, 13)], "svcdate seem to have the day first"),
        ([f"{day}/{month}/2012" for day in range(1, 9) for month in range(1, 9)], "the day first"),
        (["3/4/12"], "svcdate holds '3/4/12', which is ambiguous"),
        (["04.03.2012"], "svcdate holds '04.03.2012', which is ambiguous"),
        (["40972", "41238"], "svcdate holds '40972', which may be a SAS day number or an Excel"),
        (["120304"], "SAS day number or YYMMDD"),
        (["03/04/2012", "03/05/2012", "40972"], "holds '40972'"),
        (["2012-03-04", "2012-03"], "holds '2012-03'"),
        (["", ""], "svcdate holds no dates"),
    ],
)
def test_a_date_that_could_mean_two_days_is_refused(read, spellings, cause):
    with pytest.raises(ReindicateError, match=f"drug12.csv: .*{cause}"):
        read(fills_on(*spellings))


def test_a_stated_format_is_never_swapped(read):
    with pytest.raises(ReindicateError, match=r"'12/31/2016', which is not in source\.date_format"):
        read(fills_on("04/03/2012"), date_format="%d/%m/%Y")


def test_placeholders_and_impossible_days_are_null(read):
    found = read(fills_on("03/04/2012", "", ".", "NA", "00000000", "02/30/2012", "0000-00-00"))
    assert [day for _, day, _ in found] == ["2012-03-04"] + [None] * 6


def test_ids_are_the_same_however_they_were_saved(read):
    spellings = ["100000", "100000.0", " 100000 ", "0100000", "1e+05", '"100,000"']
    found = read(HEADER + "".join(f"{each},{STATIN},20120304,30\n" for each in spellings))
    assert [person for person, _, _ in found] == [100000] * 6


def test_thousands_separators_do_not_make_other_people(read):
    spellings = ["1,234,567", "1.234.567", "1 234 567", "1\u202f234\u202f567", "1'234'567"]
    spellings += ["12,34,567", "1.234.567,00", "1,234,567.0", "1234567,0", "4.567", "4\xa0567"]
    found = read(HEADER + "".join(f'"{each}",{STATIN},20120304,30\n' for each in spellings))
    assert [person for person, _, _ in found] == [4567] * 2 + [1234567] * 9
    with pytest.raises(ReindicateError, match="may be 12 or 12000"):
        read(f"{HEADER}45.000,{STATIN},20120304,30\n")


@pytest.mark.parametrize(
    ("zone", "hour"), [("Europe/Berlin", 0), ("America/Chicago", 23), ("+05:30", 0), ("UTC", 23)]
)
@pytest.mark.parametrize("unit", ["ms", "ns"])
def test_a_zoned_time_keeps_its_own_day(read, zone, hour, unit):
    times = pc.assume_timezone(pa.array([datetime(2012, 3, 4, hour)], pa.timestamp(unit)), zone)
    table = pa.table({"enrolid": [1], "ndcnum": [STATIN], "SvcDate": times, "daysupp": [30]})
    pq.write_table(table, file := io.BytesIO())
    assert read(file.getvalue(), "claims/drug/a.parquet") == [(1, "2012-03-04", 30)]


@pytest.mark.parametrize("day", ["2012-03-04T00:00:00+02:00", "03-04-2012"])
def test_dates_in_json_are_read_as_in_csv(read, day):
    line = json.dumps({"enrolid": 1, "ndcnum": STATIN, "svcdate": day, "daysupp": 30})
    assert read(line, "claims/drug/a.jsonl") == read(fills_on(day)) == [(1, "2012-03-04", 30)]


def test_different_ids_stay_different(read):
    ids = [str(2**63 - 1), str(2**63 - 2), str(2**64 - 1), "10.1", "10.2", "10", "1E1", "0xA"]
    found = read(HEADER + "".join(f"{each},{STATIN},20120304,30\n" for each in ids))
    people = {person for person, _, _ in found}
    assert len(people) == len(ids)
    assert {2**63 - 1, 2**63 - 2, 10} < people


def test_ids_that_a_spreadsheet_rounded_are_refused_without_showing_them(read):
    with pytest.raises(ReindicateError, match="enrolid holds ids that were rounded") as raised:
        read(f"{HEADER}1.23457E+11,{STATIN},20120304,30\n")
    assert "23457" not in str(raised.value)


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("30.0", 30),
        ("(30)", -30),
        ("30-", -30),
        ("\u221230", -30),
        ('"7,000"', 7000),
        ("7\xa0000", 7000),
        (".", None),
    ],
)
def test_number_spellings(read, written, days):
    assert read(f"{HEADER}1,{STATIN},20120304,{written}\n") == [(1, "2012-03-04", days)]


@pytest.mark.parametrize("day", [date(2012, 3, 4), datetime(2012, 3, 4, 9), 19056.0, 20120304])
def test_typed_columns(read, day):
    content = parquet(enrolid=[1.0], ndcnum=[71015523], svcdate=[day], daysupp=[30.0])
    assert read(content, "claims/drug/a.parquet") == [(1, "2012-03-04", 30)]


@pytest.fixture(scope="module")
def sas_bytes(tmp_path_factory):
    if not shutil.which("readstat"):
        pytest.skip("readstat, which writes the SAS fixture, is not installed")
    path = tmp_path_factory.mktemp("sas") / "ccaed121.sas7bdat"
    text = HEADER + "".join(f"{person},{STATIN},19056,30\n" for person in range(5000))
    write_sas(path, text, {"ENROLID", "SVCDATE", "DAYSUPP"})
    return path.read_bytes()


def test_a_sas_file_with_a_blanked_page_is_refused(read, sas_bytes):
    damaged = sas_bytes[:81920] + bytes(4096) + sas_bytes[86016:]
    with pytest.raises(ReindicateError, match=r"ccaed121\.sas7bdat: .*damaged"):
        read(damaged, "claims/drug/ccaed121.sas7bdat")


def test_rows_that_sas_marks_as_deleted_are_left_out(read, sas_bytes, monkeypatch):
    """Offsets are those of the 64-bit layout. A page ends in a bitmap of its deleted rows."""
    monkeypatch.setattr("reindicate.ingest.files.sas.BATCH_ROWS", 2000)
    content = bytearray(sas_bytes)
    page_size = struct.unpack_from("<i", content, 200)[0]
    page, sizes = len(content) - page_size, content.index(b"\xf7" * 4)
    row_bytes = struct.unpack_from("<q", content, sizes + 40)[0]
    page_type, n_rows = struct.unpack_from("<2h", content, page + 32)
    struct.pack_into("<q", content, sizes + 56, 2)
    struct.pack_into("<h", content, page + 32, page_type | 0x80)
    content[page + 40 + n_rows * row_bytes] = 0b10100000
    found = read(bytes(content), "claims/drug/ccaed121.sas7bdat")
    deleted = (5000 - n_rows, 5002 - n_rows)
    assert found == [(each, "2012-03-04", 30) for each in range(5000) if each not in deleted]


def test_sas_files(read, sas_bytes):
    found = read(sas_bytes, "claims/drug/ccaed121.sas7bdat")
    assert found == [(person, "2012-03-04", 30) for person in range(5000)]


@pytest.mark.parametrize("share", [0.01, 0.5, 0.95])
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "sas7bdat"])
def test_a_truncated_file_is_named(read, request, suffix, share):
    text = HEADER + "".join(f"{person},{STATIN},03/04/2012,30\n" for person in range(10, 5000))
    whole = {
        "csv": lambda: text.encode(),
        "csv.gz": lambda: gzip.compress(text.encode()),
        "parquet": lambda: parquet(**pl.read_csv(text.encode()).to_dict()),
        "sas7bdat": lambda: request.getfixturevalue("sas_bytes"),
    }[suffix]()
    end = int(share * len(whole))
    if suffix == "csv":
        end = whole.index(b"/2012", end)
    with pytest.raises(ReindicateError, match=rf"drug/cut\.{suffix}: .*cut short"):
        read(whole[:end], f"claims/drug/cut.{suffix}")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({DRUGS: "ENROLID,SVCDATE,DAYSUPP\n1,20120304,30\n"}, "drug12.csv: has no column ndcnum"),
        ({"claims/rx.csv": "ENROLID,NDCNUM,SVCDATE\n1,1,20120304\n"}, "rx.csv: .* column daysupp"),
        ({DRUGS: None}, "has no pharmacy claims in the marketscan layout"),
        ({"claims/Cohort.csv": None}, "has no enrolment .* Cohort.csv"),
        ({"claims/ccaed131.zip": b"PK"}, "ccaed131.zip: is cut short"),
        ({"claims/more.zip": b"PK"}, "more.zip: is cut short"),
        ({"claims/drug/2013.7z": b"7z\0"}, "2013.7z: looks like the table marketscan_pharmacy"),
        ({"claims/old/drug12.xlsx": b"\0"}, "drug12.xlsx: is cut short"),
        ({"claims/extra.out": EXTRACT[DRUGS]}, "extra.out: looks like the table marketscan_pharm"),
        (
            {"claims/a.zip": archive({"drug/b.csv": HEADER + "1,2"})},
            "a.zip/drug/b.csv: line 2 has 2 of",
        ),
        (
            {"claims/outpatient/a.csv": "ENROLID,SVCDATE,DX1\n" + '1,20120304,"428,0"\n' * 5},
            "a.csv: most of its diagnoses are not written as codes",
        ),
        ({"claims/more.csv.gz": b"junk"}, "more.csv.gz: is cut short"),
    ],
)
def test_an_incomplete_delivery_is_refused(tmp_path, files, cause):
    with pytest.raises(ReindicateError, match=cause):
        load(write_study(tmp_path, EXTRACT | files))


def test_files_are_known_by_name_folder_or_columns(tmp_path):
    fill = fills_on("20120304")
    names = ["CCAED161.CSV", "2017/mdcrd171.txt", "ccae_d/year=2018/part-0.csv", "rx extra.tsv"]
    files = {f"claims/{name}": fill for name in [*names, ".hidden.csv"]}
    beside = ["notes.txt", "drug/README.txt", "drug/drug12.zip"]
    folder = write_study(tmp_path, EXTRACT | files | {f"claims/{name}": b"\0" for name in beside})
    load(folder)
    read = rows(folder, "select name from raw.files where source_table = 'marketscan_pharmacy'")
    assert {name for (name,) in read} == {DRUGS, *(f"claims/{name}" for name in names)}


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        (f"1,{STATIN},2012-01-01,3o", "column daysupp holds"),
        (f"1,{STATIN},2012-01-01", "line 5002 has 3 of the header's 4 fields"),
    ],
)
def test_among_files_read_together_each_is_counted_and_the_faulty_one_named(
    tmp_path, last_row, cause
):
    sizes = {f"claims/drug/drug{year}.csv": year for year in range(13, 24)}
    files = {name: fills_on(*["2012-01-01"] * n_rows) for name, n_rows in sizes.items()}
    folder = write_study(tmp_path, EXTRACT | files)
    load(folder)
    stored = "select name, count(*), n_rows from raw.marketscan_pharmacy join raw.files"
    counted = rows(folder, f"{stored} using (file_id) where name != '{DRUGS}' group by all")
    assert counted == [(name, n_rows, n_rows) for name, n_rows in sizes.items()]

    # The fault lies beyond the rows that are sampled, in a file that is neither first nor last.
    faulty = {"claims/drug/drug15.csv": fills_on(*["2012-01-01"] * 5000) + last_row}
    with pytest.raises(ReindicateError, match=rf"drug15\.csv: {cause}"):
        load(write_study(tmp_path, files | faulty))
