"""Files that hold several tables: zip archives and workbooks."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import fastexcel

from reindicate.errors import ReindicateError
from reindicate.ingest.files.compression import refuse_bomb

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
CONTAINER_SUFFIXES = (".zip", *WORKBOOK_SUFFIXES)
ROWS_IN_A_FULL_SHEET = (65_536, 1_048_576)
# A sheet is parsed in memory.
MAX_WORKBOOK_BYTES = 1 << 30


@dataclass(frozen=True)
class Member:
    name: str
    """A file's path in its archive, or a sheet's name followed by `.csv`."""
    size: int | None = None
    checksum: int | None = None


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def list_members(path: Path) -> list[Member]:
    with _explained(path):
        if is_workbook(path):
            workbook = _workbook(path)
            sheets = [name for name in workbook.sheet_names if _sheet(workbook, name).height]
            return [Member(f"{name}.csv") for name in sheets]
        members = _zipped(path)
    if len({member.name for member in members}) < len(members):
        raise ReindicateError(f"{path}: holds two files of one name; unpack it, and keep both")
    return members


@contextmanager
def unpacked(path: Path, member: Member, scratch: str | None) -> Iterator[Path]:
    with private_copy(PurePosixPath(member.name).name, f"{path}/{member.name}", scratch) as copy:
        with _explained(path):
            if is_workbook(path):
                _save_sheet(path, member.name.removesuffix(".csv"), copy)
            else:
                with zipfile.ZipFile(path) as archive, copy.open("wb") as file:
                    shutil.copyfileobj(archive.open(member.name), file, 1 << 20)
        yield copy


@contextmanager
def private_copy(name: str, origin: str, scratch: str | None) -> Iterator[Path]:
    """Yield the path for a temporary copy. Errors about the copy name its origin instead."""
    with TemporaryDirectory(dir=scratch) as folder:
        copy = Path(folder) / name
        try:
            yield copy
        except ReindicateError as error:
            raise ReindicateError(str(error).replace(str(copy), origin)) from None


def checksum(path: Path) -> int:
    """The CRC-32 that a zip archive would record for this file."""
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            total = zlib.crc32(chunk, total)
    return total


def _zipped(path: Path) -> list[Member]:
    with zipfile.ZipFile(path) as archive:
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
    refuse_bomb(path, path.stat().st_size, sum(entry.file_size for entry in files))
    return [Member(entry.filename, entry.file_size, entry.CRC) for entry in files]


def _workbook(path: Path) -> fastexcel.ExcelReader:
    if zipfile.is_zipfile(path) and sum(m.size or 0 for m in _zipped(path)) > MAX_WORKBOOK_BYTES:
        raise ReindicateError(f"{path}: is over 1 GB once unzipped; save its sheets as CSV")
    return fastexcel.read_excel(path)


def _sheet(workbook: fastexcel.ExcelReader, name: str) -> fastexcel.ExcelSheet:
    return workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")


def _save_sheet(path: Path, name: str, copy: Path) -> None:
    cells = _sheet(_workbook(path), name).to_polars()
    if cells.height in ROWS_IN_A_FULL_SHEET:
        raise ReindicateError(
            f"{path}: sheet {name} is full, so rows were probably lost; export the table as CSV"
        )
    cells.write_csv(copy, include_header=False)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, fastexcel.FastExcelError, zlib.error, EOFError):
        raise ReindicateError(
            f"{path}: is cut short, damaged or not what its name says; copy it again"
        ) from None
    except RuntimeError:
        raise ReindicateError(
            f"{path}: has a password or an unusual compression; unpack it yourself"
        ) from None
    except OSError as error:
        raise ReindicateError(f"{path}: cannot be unpacked: {error.strerror}") from None
