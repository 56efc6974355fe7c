"""A client for NCBI's E-utilities that keeps to their usage policy."""

import gzip
import re
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import httpx

from reindicate.errors import ReindicateError
from reindicate.evidence.text.pubmed import read_citations
from reindicate.ingest.files.xml_records import xml_records

REQUESTS_PER_SECOND = 3
REQUESTS_PER_SECOND_WITH_KEY = 10
IDS_PER_SEARCH = 5000
RETRY_SECONDS = (1, 2, 4, 8, 16, 32)
LONGEST_WAIT_SECONDS = 300
TIMEOUT_SECONDS = 120
MAX_REPLY_BYTES = 256 << 20
NAME_FIELDS = re.compile(r"\[(MeSH Terms|Title/Abstract)\]", re.IGNORECASE)
Reply = TypeVar("Reply")


class _TransientError(Exception):
    def __init__(self, cause: str, wait_seconds: int = 0) -> None:
        super().__init__(cause)
        self.wait_seconds = wait_seconds


class EUtilities:
    """Everything is sent by POST, which keeps the API key out of addresses and logs."""

    def __init__(self, client: httpx.Client, url: str, email: str | None, key: str | None) -> None:
        self._client, self._url = client, url.rstrip("/")
        identity = {"db": "pubmed", "tool": "reindicate", "email": email, "api_key": key}
        self._identity = {name: value for name, value in identity.items() if value}
        rate = REQUESTS_PER_SECOND_WITH_KEY if key else REQUESTS_PER_SECOND
        self._finished = deque([-1.0] * rate, maxlen=rate)

    def search(self, query: str, limit: int, scratch: Path) -> list[str]:
        """The PMIDs of up to `limit` hits, the most relevant first."""
        pmids: dict[str, None] = {}
        for _ in range(limit):
            n_before = len(pmids)
            page = {"retstart": n_before, "retmax": min(IDS_PER_SEARCH, limit - n_before)}
            form = {"term": query, "sort": "relevance"} | {k: str(v) for k, v in page.items()}
            n_hits, found = self._request("esearch", form, scratch, _read_search)
            pmids |= dict.fromkeys(found)
            if len(pmids) >= min(limit, n_hits) or len(pmids) == n_before:
                break
        return list(pmids)[:limit]

    def fetch(self, pmids: Sequence[str], path: Path) -> set[str]:
        """Write the records to `path` as gzipped XML, and say which of them came."""
        form = {"id": ",".join(pmids), "retmode": "xml"}
        return self._request("efetch", form, path, _read_pmids)

    def _request(
        self, utility: str, form: dict[str, str], path: Path, read: Callable[[Path], Reply]
    ) -> Reply:
        for pause in (*RETRY_SECONDS, None):
            try:
                self._download(f"{self._url}/{utility}.fcgi", form, path)
                try:
                    return read(path)
                except ReindicateError:
                    # An overloaded server breaks off, or sends an error page, under status 200.
                    raise _TransientError("the reply was not whole PubMed XML") from None
            except _TransientError as error:
                cause = str(error)
                if pause is not None:
                    time.sleep(min(max(pause, error.wait_seconds), LONGEST_WAIT_SECONDS))
        raise ReindicateError(f"{self._url}: {cause}; run the command again later to resume")

    def _download(self, url: str, form: dict[str, str], path: Path) -> None:
        # Timed from the end of earlier requests, so no delay on the way can bunch them up.
        time.sleep(max(0, self._finished[0] + 1 - time.monotonic()))
        try:
            with (
                self._client.stream(
                    "POST", url, data=self._identity | form, timeout=TIMEOUT_SECONDS
                ) as response,
                gzip.open(path, "wb", compresslevel=4) as file,
            ):
                self._check_status(response)
                for chunk in response.iter_bytes():
                    if file.tell() + len(chunk) > MAX_REPLY_BYTES:
                        raise ReindicateError(
                            f"{url}: a reply is over the limit of {MAX_REPLY_BYTES >> 20} MB"
                        )
                    file.write(chunk)
        except httpx.InvalidURL:
            raise ReindicateError(f"{url}: is no address; correct literature.fetch.url") from None
        except httpx.RequestError as error:
            raise _TransientError(f"could not be reached ({type(error).__name__})") from None
        finally:
            self._finished.append(time.monotonic())

    def _check_status(self, response: httpx.Response) -> None:
        status = response.status_code
        if status == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
            wait = response.headers.get("Retry-After", "")
            raise _TransientError(
                f"answered with status {status}", int(wait) if wait.isdecimal() else 0
            )
        if not response.is_success:
            raise ReindicateError(
                f"{self._url}: refused the request with status {status}; "
                "check NCBI_API_KEY and literature.fetch.url"
            )


def _read_search(path: Path) -> tuple[int, list[str]]:
    n_hits, pmids, searched, lost_a_phrase = "", [], "", False
    tags = ["Count", "IdList", "QueryTranslation", "ErrorList", "WarningList", "ERROR"]
    for element in xml_records(path, ["eSearchResult"], tags):
        text = " ".join((element.text or "").split())
        if element.tag == "ERROR":
            raise _TransientError(f"the search failed: {text[:200]}")
        if element.tag == "Count":
            n_hits = text
        elif element.tag == "IdList":
            pmids = [pmid.text or "" for pmid in element]
        elif element.tag == "QueryTranslation":
            searched = text
        else:
            lost_a_phrase |= any(str(note.tag).endswith("PhraseNotFound") for note in element)
    if not all(number.isdecimal() for number in (n_hits, *pmids)):
        raise _TransientError("the reply was not a search result")
    # PubMed drops a phrase that it lacks and answers the rest, which may be all of PubMed.
    if lost_a_phrase and not NAME_FIELDS.search(searched):
        return 0, []
    return int(n_hits), pmids


def _read_pmids(path: Path) -> set[str]:
    return {citation.pmid for citation in read_citations(path)}
