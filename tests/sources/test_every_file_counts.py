"""However a delivery is packed and named, each file is read or listed, and no row is lost."""

import gzip
import random

import pytest

from tests.files.workbooks import archive, workbook
from tests.sources.deliveries import EXTRACT, STATIN, load, rows, write_files, write_study

FOLDERS = ["", "drug/", "target/", "2013/logs/", "licensed/", "a/b/", "readme/", "export/"]
STEMS = ["ccaed131", "drug13", "more", "readme_rx", "part-0"]
HARMLESS = ["manual.pdf", "drug/README.txt", "drug/_SUCCESS", "drug/load.sas", ".DS_Store"]
DOUBTFUL = ["blob.bin", "stray.7z", "weather.csv"]
FILLS = "select enrolid from raw.marketscan_pharmacy where enrolid > 100"


def fill(person):
    return f"ENROLID,NDCNUM,SVCDATE,DAYSUPP\n{person},{STATIN},2013-03-04,30\n"


def packed(rng, stem, text):
    """A file's name and content, and the name under which its table is to be listed."""
    return rng.choice(
        [
            (f"{stem}.csv", text, ""),
            (f"{stem}.txt", text, ""),
            (f"{stem}.csv.gz", gzip.compress(text.encode()), ""),
            (f"{stem}.xlsx", workbook({"Sheet1": text}), "/Sheet1.csv"),
            (f"{stem}.zip", archive({f"{stem}.csv": text}), f"/{stem}.csv"),
            (f"{stem}.zip", archive({"a/b.gz": gzip.compress(text.encode())}), "/a/b.gz"),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_each_file_is_accounted_for(tmp_path, seed):
    rng = random.Random(seed)
    places = rng.sample([(folder, stem) for folder in FOLDERS for stem in STEMS], 12)
    files = {f"claims/{name}": "day,weather\n1,rain\n" for name in [*HARMLESS, *DOUBTFUL]}
    tables = {name for name in EXTRACT if name.startswith("claims")}
    for person, (folder, stem) in enumerate(places, start=101):
        name, content, inner = packed(rng, stem, fill(person))
        files[f"claims/{folder}{name}"] = content
        tables.add(f"claims/{folder}{name}{inner}")
    folder = write_study(tmp_path, EXTRACT | files)
    load(folder)

    assert rows(folder, FILLS) == [(person,) for person in range(101, 113)]
    listed = rows(
        folder,
        "select name, role, n_rows > 0, why_not_read != '' from raw.files where name ^@ 'cl'",
    )
    assert set(listed) == {
        *((name, "claims", True, None) for name in tables),
        *((f"claims/{name}", "claims", None, True) for name in DOUBTFUL),
        *((f"claims/{name}", "ignored", None, True) for name in HARMLESS),
    }


def test_an_archive_is_read_only_while_no_true_copy_lies_unpacked(tmp_path):
    zipped = {"claims/2013.zip": archive({"drug13.csv": fill(101), "drug14.csv": fill(102)})}
    folder = write_study(tmp_path, EXTRACT | zipped)
    for unpacked, people in [
        (fill(101), [101, 102]),
        (fill(103), [101, 102, 103]),
        (None, [101, 102]),
    ]:
        write_files(tmp_path, {"claims/drug/drug13.csv": unpacked})
        load(folder)
        assert rows(folder, FILLS) == [(person,) for person in people]


def test_the_studys_own_folder_may_be_the_delivery(tmp_path):
    folder = write_study(tmp_path, EXTRACT | {"target/drug.csv": fill(101)}, path=".")
    assert load(folder) == load(folder)
    assert rows(folder, FILLS) == []
    own = rows(folder, "select parse_filename(name) from raw.files where why_not_read ^@ 'the st'")
    assert own == [("target",), ("warehouse.duckdb",)]
