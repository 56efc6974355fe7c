"""Large XML files, read one record at a time and within limits."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from reindicate.errors import ReindicateError, require_extra
from reindicate.ingest.files.compression import check_gzip, is_gzip, open_bytes

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_RECORD_BYTES = 32 << 20
CHUNK_BYTES = 1 << 18


def xml_root(path: Path, roots: Collection[str]) -> str:
    """Which of these the root element is."""
    return _name(next(_root_then_records(path, roots, ())))


def xml_records(path: Path, roots: Collection[str], tags: Collection[str]) -> Iterator["_Element"]:
    """The root's children with these tags, in any namespace. Each lasts until the next is read.

    No DTD is loaded and no entity expanded. libxml2 stops at 256 levels, and at 10 MB of text in
    one element.
    """
    elements = _root_then_records(path, roots, tags)
    next(elements)
    return elements


def _root_then_records(
    path: Path, roots: Collection[str], tags: Collection[str]
) -> Iterator["_Element"]:
    require_extra("text", "lxml")
    from lxml import etree

    if is_gzip(path):
        check_gzip(path)
    parser = etree.XMLPullParser(
        events=("start", "end"),
        tag=[f"{{*}}{tag}" for tag in (*roots, *tags)],
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    root, unfinished_bytes = None, 0
    wrong_kind = ReindicateError(f"{path}: expected XML whose root is <{'> or <'.join(roots)}>")
    try:
        with open_bytes(path) as file:
            while chunk := file.read(CHUNK_BYTES):
                parser.feed(chunk)
                unfinished_bytes += len(chunk)
                for event, element in parser.read_events():
                    if root is None:
                        if element.getparent() is not None or _name(element) not in roots:
                            raise wrong_kind
                        root = element
                        _refuse_entities(path, root)
                        yield root
                    elif event == "end" and element.getparent() is root:
                        yield element
                        element.clear()
                        del root[: root.index(element)]
                        unfinished_bytes = 0
                if root is None:
                    raise wrong_kind
                if unfinished_bytes > MAX_RECORD_BYTES:
                    raise ReindicateError(
                        f"{path}: one record is over the limit of {MAX_RECORD_BYTES >> 20} MB"
                    )
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ReindicateError(f"{path}: is cut short or is not valid XML: {error.msg}") from None


def _name(element: "_Element") -> str:
    return element.tag.rpartition("}")[2]


def _refuse_entities(path: Path, root: "_Element") -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise ReindicateError(f"{path}: XML that declares its own entities is not accepted")
