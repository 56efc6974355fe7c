"""PubMed XML: baseline files, update files and E-utilities replies."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from reindicate.errors import ReindicateError
from reindicate.ingest.files.xml_records import xml_records

if TYPE_CHECKING:
    from lxml.etree import _Element

ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet")
DELETIONS = ("DeleteCitation", "DeleteDocument")
RETRACTIONS = {
    *("Retracted Publication", "Retraction of Publication", "Retraction Notice"),
    *("RetractionIn", "RetractionOf", "RetractedandRepublishedIn"),
}
YEAR = re.compile(r"\d{4}")


class Citation(NamedTuple):
    pmid: str
    version: int
    is_deleted: bool
    title: str = ""
    abstract: str = ""
    year: int | None = None
    is_retracted: bool = False


def read_citations(path: Path) -> Iterator[Citation]:
    """Articles, book chapters and deletions, in the file's order."""
    for record in xml_records(path, ROOTS, ("PubmedArticle", "PubmedBookArticle", *DELETIONS)):
        if record.tag in DELETIONS:
            for pmid in record.iterchildren("PMID"):
                yield Citation(*_identify(path, pmid), is_deleted=True)
            continue
        pmid = record.find("*/PMID")
        if pmid is None:
            raise ReindicateError(f"{path}: the record at line {record.sourceline} has no PMID")
        citation = pmid.getparent()
        article = next(citation.iterchildren("Article"), citation)
        title = _text(article.find("ArticleTitle")) or _text(article.find("Book/BookTitle"))
        sections = article.findall("Abstract/AbstractText") or _other_abstract(citation)
        year = YEAR.search(_text(next(article.iter("PubDate"), None)))
        yield Citation(
            *_identify(path, pmid),
            is_deleted=False,
            title=title,
            abstract=" ".join(filter(None, map(_text, sections))),
            year=int(year[0]) if year else None,
            is_retracted=_is_retracted(citation, article),
        )


def _other_abstract(citation: "_Element") -> list["_Element"]:
    """The sections of the first English abstract that is not the article's own."""
    others = citation.iterchildren("OtherAbstract")
    english = next((other for other in others if other.get("Language", "eng") == "eng"), None)
    return [] if english is None else english.findall("AbstractText")


def _is_retracted(citation: "_Element", article: "_Element") -> bool:
    """The notice counts too, since it repeats the claim in its title."""
    kinds = (kind.text for kind in article.iterfind("PublicationTypeList/PublicationType"))
    notes = citation.iterfind("CommentsCorrectionsList/CommentsCorrections")
    return not RETRACTIONS.isdisjoint([*kinds, *(note.get("RefType") for note in notes)])


def _identify(path: Path, pmid: "_Element") -> tuple[str, int]:
    number, version = _text(pmid), pmid.get("Version", "1")
    if not (number.isdecimal() and version.isdecimal() and len(version) < 9):
        raise ReindicateError(f"{path}: the PMID at line {pmid.sourceline} is not a number")
    return number, int(version)


def _text(element: "_Element | None") -> str:
    """With inline markup such as italics, subscripts and MathML reduced to its text."""
    if element is None:
        return ""
    return (
        " ".join("".join(element.itertext()).split())
        if len(element)
        else (element.text or "").strip()
    )
