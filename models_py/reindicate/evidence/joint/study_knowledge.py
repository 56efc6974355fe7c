"""What a study says is known: the files of its knowledge section, and its conditions."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence import knowledge
from reindicate.evidence.knowledge import Facts, read_facts
from reindicate.evidence.knowledge.conditions import Condition
from reindicate.evidence.knowledge.cross_references import with_cross_references
from reindicate.evidence.knowledge.reading import files_at
from reindicate.fingerprints import fingerprint
from reindicate.study import Study, StudyFolder
from reindicate.study.code_lists import code_set_items
from reindicate.study.code_sets import CodeSet
from reindicate.terminology.icd import CodeRange

PARTS = [field.name for field in fields(Facts)]


def study_facts(folder: StudyFolder, study: Study, more: Sequence[Path] = ()) -> Facts:
    """The tables of the knowledge section and `more`, with Mondo's ids for their diseases."""
    facts = Facts.concat([_section_facts(folder, study), read_facts(map(folder.resolve, more))])
    return with_cross_references(facts, map(folder.resolve, study.knowledge.cross_references))


def _section_facts(folder: StudyFolder, study: Study) -> Facts:
    """Read once and then kept until a file changes, since DrugBank's XML is over a gigabyte."""
    indications = [folder.resolve(path) for path in study.knowledge.indications]
    paths = [*indications, *map(folder.resolve, study.knowledge.drugs)]
    if not paths:
        return Facts.concat([])
    cache, stamp = folder.private("knowledge"), _stamp(paths)
    try:
        facts = Facts(*(pl.read_parquet(cache / f"{stamp}.{part}", glob=False) for part in PARTS))
    except (OSError, pl.exceptions.PolarsError):
        facts = read_facts(paths)
        for stale in cache.iterdir():
            stale.unlink()
        for part in PARTS:
            getattr(facts, part).write_parquet(cache / f"{stamp}.{part}")
    with_uses = set(facts.uses["source"].unique())
    for path in indications:
        if with_uses.isdisjoint(map(str, files_at(path))):
            raise ReindicateError(
                f"{path}: holds no indications; it needs rows with a `drug` and a `disease`"
            )
    return facts


def study_diseases(folder: StudyFolder, study: Study) -> list[Condition]:
    """What drugs are sought for: the disease or, in a prevention study, each outcome."""
    aliases = tuple(study.knowledge.disease_names)
    if study.disease is None:
        return [Condition(aliases[0], aliases[1:])] if aliases else []
    if not study.disease.is_everyone:
        return [as_condition(study.disease, folder, aliases)]
    return [
        as_condition(outcome, folder, () if position else aliases)
        for position, outcome in enumerate(study.outcomes)
        if not outcome.is_all
    ]


def as_condition(
    code_set: CodeSet, folder: StudyFolder, aliases: tuple[str, ...] = ()
) -> Condition:
    items = [item for part in code_set.criteria for item in code_set_items(part, folder)]
    concepts = [f"omop:{i.concept_id}" for i in items if i.concept_id and not i.is_excluded]

    def ranges(is_excluded: bool) -> tuple[tuple[int, CodeRange], ...]:
        return tuple(
            (item.icd_version, CodeRange(item.first_code, item.last_code))
            for item in items
            if item.icd_version and item.first_code and item.last_code
            if item.is_excluded == is_excluded
        )

    return Condition(code_set.name, (*aliases, *concepts), ranges(False), ranges(True))


def _stamp(paths: list[Path]) -> str:
    """The readers count among the files, so that an upgrade reads them afresh."""
    readers = sorted(Path(knowledge.__file__).parent.glob("*.py"))
    files = [*(file for path in paths for file in files_at(path)), *readers]
    stats = [(file, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    return fingerprint(paths, stats)
