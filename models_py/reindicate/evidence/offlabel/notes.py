"""Reading dated notes. No message quotes a cell, since any cell may hold a note's text."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.text.documents import list_files
from reindicate.ingest.files import column_names, read_table_batches

MAX_NOTE_CHARACTERS = 1_000_000
BATCH_ROWS = 4_000
HEADINGS = {
    "person": ("person_id", "person", "patient_id", "subject_id", "enrolid"),
    "date": ("note_date", "date", "note_datetime", "chartdate", "charttime"),
    "text": ("note_text", "text", "note"),
}
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
_NAMED_MONTHS = ("%d-%b-%Y", "%d %B %Y", "%B %d, %Y", "%d%b%Y")
_YEAR_FIRST = r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?$|^(\d{4})(\d\d)(\d\d)$"


def note_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for its tables or, if it holds OMOP's `note` table, for that alone."""
    files = []
    for path in paths:
        inside = list_files([path], _SUFFIXES)
        files += [file for file in inside if file.name.lower().startswith("note.")] or inside
    return list(dict.fromkeys(files))


def read_notes(path: Path, date_format: str | None) -> Iterator[pl.DataFrame]:
    """Batches of person, date and text, each null where the file leaves it empty."""
    columns = _columns(path)
    n_rows = 0
    for batch in read_table_batches(path, list(columns), (), BATCH_ROWS, MAX_NOTE_CHARACTERS):
        notes = batch.rename(columns).with_columns(
            # Spreadsheets write whole numbers in a column with gaps as 12.0.
            pl.col("person", "date")
            .str.strip_chars()
            .str.replace(r"^(\d+)\.0$", "${1}")
            .replace("", None)
        )
        dates = notes.select(_as_date(pl.col("date"), date_format)).to_series()
        _refuse(
            dates.is_null() & notes["date"].is_not_null(),
            f"{path}: the date of note {{}} cannot be read; write it as YYYY-MM-DD, "
            'or set offlabel.date_format, such as "%m/%d/%Y"',
            n_rows,
        )
        _refuse(
            notes["text"].str.len_chars() > MAX_NOTE_CHARACTERS,
            f"{path}: note {{}} has more than {MAX_NOTE_CHARACTERS:,} characters; "
            "split it, or look for an unclosed quote",
            n_rows,
        )
        n_rows += len(notes)
        yield notes.with_columns(date=dates)


def _columns(path: Path) -> dict[str, str]:
    def spellings(headings: tuple[str, ...]) -> list[str]:
        return [each for name in headings for each in (name, name.replace("_", " "))]

    present = column_names(path, spellings(sum(HEADINGS.values(), ())))
    columns = {}
    for meaning, headings in HEADINGS.items():
        found = next((name for name in spellings(headings) if name in present), None)
        if found is None:
            choices = " or ".join(headings[:2])
            raise ReindicateError(f"{path}: no column holds the {meaning}; head it {choices}")
        columns[found] = meaning
    return columns


def _as_date(text: pl.Expr, date_format: str | None) -> pl.Expr:
    iso = text.str.replace(_YEAR_FIRST, "${1}${4}-${2}${5}-${3}${6}")
    named_months = (text.str.to_date(each, strict=False) for each in _NAMED_MONTHS)
    date = pl.coalesce(iso.str.to_date("%Y-%m-%d", strict=False), *named_months)
    if date_format:
        date = pl.coalesce(text.str.to_date(date_format, strict=False, exact=False), date)
    # A two-digit year read as four digits is a misreading. De-identified notes may lie far ahead.
    return pl.when(date.dt.year() >= 1900).then(date)


def _refuse(is_wrong: pl.Series, message: str, n_earlier: int) -> None:
    if is_wrong.any():
        before, _, after = message.rpartition("{}")
        raise ReindicateError(f"{before}{n_earlier + is_wrong.arg_true()[0] + 1:,}{after}")
