"""Fetching abstracts from PubMed: the steps, in order."""

import os

import polars as pl

from reindicate.errors import ReindicateError, require_extra
from reindicate.evidence.knowledge import link_knowledge
from reindicate.evidence.literature.names import sought_diseases, study_names
from reindicate.evidence.literature.subjects import literature_facts
from reindicate.evidence.text import load_lexicon
from reindicate.study import Study, StudyFolder
from reindicate.study.literature import Literature
from reindicate.warehouse.results.run import study_lock
from reindicate_flows.publishing import tell_waiting
from reindicate_flows.steps import progress, step, tell, warn


def fetch_pubmed(folder: StudyFolder, study: Study) -> None:
    """Download abstracts for the study's drugs and diseases. Only their names are sent."""
    study.require("literature", command="literature fetch")
    require_extra("text", "httpx", "lxml")
    import httpx

    from reindicate.evidence.literature.eutilities import EUtilities
    from reindicate.evidence.literature.pubmed_cache import PubMedCache

    settings = study.literature or Literature()
    names, fetch = _names(folder, study, settings), settings.fetch
    with study_lock(folder, tell_waiting), httpx.Client() as client:
        key = os.environ.get("NCBI_API_KEY", "").strip()
        cache = PubMedCache(
            folder.resolve(fetch.folder), EUtilities(client, fetch.url, fetch.email, key)
        )

        @step("Search PubMed")
        def search() -> dict[str, list[str]]:
            hits = {}
            for name in names:
                hits[name] = cache.search(name, fetch.max_abstracts)
                progress(len(hits) / len(names))
            return hits

        hits = search()
        pmids = {pmid for found in hits.values() for pmid in found}
        n_fetched, n_absent = step("Fetch abstracts")(cache.fetch)(pmids, progress)
    if unfound := [name for name in names if not hits[name]]:
        warn(f"PubMed has nothing for {len(unfound):,} names: {', '.join(unfound[:20])}")
    if n_absent:
        warn(f"PubMed did not send {n_absent:,} records; the next fetch asks for them again.")
    tell(f"Fetched {n_fetched:,} new abstracts, of {len(pmids):,} found for {len(names):,} names.")


def _names(folder: StudyFolder, study: Study, settings: Literature) -> list[str]:
    """Those in study.yml and, if it lists no drugs, every drug with a known use."""
    names = list(study_names(sought_diseases(folder, study, settings), settings))
    if settings.lexicons:
        concepts = load_lexicon(map(folder.resolve, settings.lexicons)).concepts
        name_of = dict(concepts.filter(pl.col("concept_id").is_in(names)).drop("group").iter_rows())
        names = [name_of.get(name, name) for name in names]
    if not settings.drugs:
        knowledge = link_knowledge(literature_facts(folder, study, settings))
        used = knowledge.uses.filter("is_known_use")
        names += sorted(knowledge.drugs.join(used, on="drug_key", how="semi")["drug_name"])
    if not names:
        raise ReindicateError(
            "study.yml: there is nothing to fetch; fill in literature.diseases and literature.drugs"
        )
    return list(dict.fromkeys(names))
