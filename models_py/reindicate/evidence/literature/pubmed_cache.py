"""A folder of abstracts fetched from PubMed, which a later fetch resumes."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from reindicate.atomic import replacing
from reindicate.evidence.literature.eutilities import EUtilities
from reindicate.fingerprints import fingerprint

IDS_PER_FETCH = 200


def query_for(name: str) -> str:
    phrase = " ".join(re.sub(r'["\[\]*]', " ", name).split())
    return f'("{phrase}"[MeSH Terms] OR "{phrase}"[Title/Abstract]) AND hasabstract'


class PubMedCache:
    """The folder holds PubMed's own XML. Each file appears whole or not at all."""

    def __init__(self, folder: Path, eutilities: EUtilities) -> None:
        self._folder, self._eutilities = folder, eutilities
        self._searches, self._batches = folder / "searches", folder / "batches"
        for part in (self._searches, self._batches):
            part.mkdir(parents=True, exist_ok=True)
        self._scratch = self._batches / "reply.xml.gz"

    def search(self, name: str, limit: int) -> list[str]:
        query = query_for(name)
        path = self._searches / f"{fingerprint(query, limit)}.txt"
        if path.exists():
            return path.read_text().split()
        # A search without hits is asked again, since PubMed may know the name by then.
        if pmids := self._eutilities.search(query, limit, self._scratch):
            _write_ids(path, pmids)
        return pmids

    def fetch(self, pmids: Iterable[str], progress: Callable[[float], None]) -> tuple[int, int]:
        """Fetch the missing records. Returns how many came, and how many PubMed did not send."""
        present = {
            pmid
            for listing in self._batches.glob("*.txt")
            if (self._folder / f"{listing.stem}.xml.gz").exists()
            for pmid in listing.read_text().split()
        }
        missing = sorted(set(pmids) - present, key=int)
        n_fetched = 0
        for first in range(0, len(missing), IDS_PER_FETCH):
            batch = missing[first : first + IDS_PER_FETCH]
            if came := self._eutilities.fetch(batch, self._scratch) & set(batch):
                name = fingerprint(batch)
                _write_ids(self._batches / f"{name}.txt", sorted(came))
                self._scratch.replace(self._folder / f"{name}.xml.gz")
            n_fetched += len(came)
            progress((first + len(batch)) / len(missing))
        self._scratch.unlink(missing_ok=True)
        return n_fetched, len(missing) - n_fetched


def _write_ids(path: Path, pmids: Sequence[str]) -> None:
    with replacing(path) as draft:
        draft.write_text("\n".join(pmids))
