import gzip
import json
from contextlib import nullcontext

import polars as pl
import pytest

from reindicate.errors import ReindicateError
from reindicate.ingest.files import column_names, read_table, read_table_batches

CLEAN = 'code,name\n042,"salt, iodised"\n410.10,café\n'
EXPECTED = [("042", "salt, iodised"), ("410.10", "café")]
SAVED_AS = {
    "semicolons": "code;name\n042;salt, iodised\n410.10;café\n",
    "tabs": "code\tname\n042\tsalt, iodised\n410.10\tcafé\n",
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "old mac": CLEAN.replace("\n", "\r"),
    "header case and padding": CLEAN.replace("code,name", " Code , NAME "),
    "reordered and extra": 'name,x,code\n"salt, iodised",1,042\ncafé,2,410.10\n',
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n,\n"),
    "title": 'Codes, as of "May"\n\n' + CLEAN,
    "no final line end": CLEAN.rstrip(),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_users_save_it_reads_like_the_clean_one(tmp_path, text):
    path = tmp_path / "codes [1].csv"
    path.write_bytes(text.encode())
    assert read_table(path, ["code", "name"]).rows() == EXPECTED


def test_every_file_type_gives_the_same_text(tmp_path):
    frame = pl.DataFrame(EXPECTED, schema=["Code", "Name"], orient="row")
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    for path in tmp_path.iterdir():
        assert read_table(path, ["code"], ["name"]).rows() == EXPECTED


def test_whole_numbers_lose_the_decimal_point_of_their_storage(tmp_path):
    pl.DataFrame({"id": [123.0, 1.5]}).write_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", ["id"])["id"].to_list() == ["123", "1.5"]


def test_optional_columns_are_null_and_all_columns_can_be_kept(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(CLEAN, encoding="utf-8")
    assert read_table(path, ["code"], ["absent"]).rows() == [("042", None), ("410.10", None)]
    assert read_table(path, ["name"], keep_all=True).rows() == EXPECTED
    assert column_names(path) == ["code", "name"]


def test_batches_keep_text_exactly_and_in_order(tmp_path):
    notes = [{"id": str(number), "text": f" note\r\n  \n{number} "} for number in range(50)]
    pl.DataFrame(notes).write_csv(tmp_path / "a.csv")
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, notes)))
    for path in tmp_path.iterdir():
        batches = list(read_table_batches(path, ["id", "text"], batch_rows=20))
        assert len(batches) == 3
        assert pl.concat(batches).to_dicts() == notes


BROKEN = {
    "short row": ("a.csv", b"code,name,x\n1,a,b\n2,Jane Secret", "line 3 has 2 of the header's 3"),
    "long row": ("a.csv", b"code,name\n1,Jane,Secret\n", "line 2 has more fields"),
    "open quote": ("a.csv", b'code,name\n1,"Jane Secret\n2,b\n', "quote that is not closed"),
    "latin-1": ("a.csv", b"code,name\n1,Jane Secret\xe9\n", "not UTF-8"),
    "utf-16": ("a.csv", CLEAN.encode("utf-16"), "not UTF-8"),
    "empty": ("a.csv", b"", "is empty"),
    "no header": ("a.csv", b"1,Jane Secret\n", "has no column code, name"),
    "twice": ("a.csv", b"code,name,Name\n1,Jane,Secret\n", "two columns named name"),
    "cut gzip": ("a.csv.gz", gzip.compress(CLEAN.encode())[:-6], "cut short"),
    "not parquet": ("a.parquet", b"Jane Secret, who is not Parquet", "damaged"),
    "not sas": ("a.sas7bdat", b"Jane Secret" * 200, "not a SAS file"),
    "not json": ("a.jsonl", b'{"code": 1, "name": "a"}\n{"name": Jane Secret}\n', "JSON"),
}


@pytest.mark.parametrize("read", [read_table, lambda *args: list(read_table_batches(*args))])
@pytest.mark.parametrize(("name", "content", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_is_named_in_one_line_that_quotes_no_row(
    tmp_path, read, name, content, cause
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ReindicateError, match=cause) as raised:
        read(tmp_path / name, ["code", "name"])
    message = str(raised.value)
    assert message.startswith(str(tmp_path / name))
    assert "\n" not in message
    assert "secret" not in message.lower()


def test_a_gzip_bomb_is_refused(tmp_path):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b"code,name\n") + gzip.compress(b"1,a\n" * (1 << 20)) * 2000)
    with pytest.raises(ReindicateError, match="expands more than 200 times"):
        read_table(path, ["code"])


def test_a_folders_name_does_not_change_the_cause(tmp_path):
    path = tmp_path / "Invalid unicode in line 7" / "a.parquet"
    path.parent.mkdir()
    path.write_bytes(b"This is not Parquet")
    with pytest.raises(ReindicateError, match=r"a\.parquet: is cut short, damaged"):
        read_table(path, ["code"])


@pytest.mark.parametrize("written", [r'"a \"b\", c \\"', r'"a ""b"", c \"'])
def test_quotes_may_be_doubled_or_escaped(tmp_path, written):
    (tmp_path / "a.csv").write_text(f"name,code\n{written},1\n")
    assert read_table(tmp_path / "a.csv", ["code", "name"]).rows() == [("1", 'a "b", c \\')]


@pytest.mark.parametrize(("n_columns", "is_read"), [(10_000, True), (10_001, False)])
def test_the_limit_on_columns_holds_for_long_names_below_a_title(tmp_path, n_columns, is_read):
    names = [f"a rather long name {number}" for number in range(n_columns - 1)]
    (tmp_path / "a.csv").write_text(f"Title\n{','.join(names)},code\n{',' * len(names)}7\n")
    with nullcontext() if is_read else pytest.raises(ReindicateError, match="over 10,000 columns"):
        assert read_table(tmp_path / "a.csv", ["code"]).rows() == [("7",)]
