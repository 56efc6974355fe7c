"""Write a file so that readers see all of it or none of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reindicate.errors import ReindicateError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block ends without error.

    Until then the draft is in a folder that only its owner can open.
    """
    if path.is_dir():
        raise ReindicateError(f"{path}: is a folder; name a file to write")
    with TemporaryDirectory(dir=path.parent, prefix=".draft-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def make_folder(path: Path) -> None:
    """Make a folder that the user named for output, unless it is there."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise ReindicateError(f"{path}: is a file, or lies under one; name a folder") from None
