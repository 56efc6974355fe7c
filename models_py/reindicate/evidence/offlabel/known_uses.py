"""The tables of known uses and drug properties that a study names."""

from dataclasses import dataclass, replace

import polars as pl

from reindicate.errors import ReindicateError
from reindicate.evidence.knowledge import Facts, read_facts
from reindicate.evidence.knowledge.facts import KNOWN_USE_STATUSES
from reindicate.evidence.knowledge.identity import RECORD
from reindicate.study import Study, StudyFolder
from reindicate.study.offlabel import OffLabel
from reindicate.terminology.diseases import with_disease_keys


@dataclass(frozen=True)
class KnownUses:
    uses: pl.DataFrame
    """As the files have them, with disease_key and is_reference (found among the drug files)."""
    drug_facts: Facts
    """The identities and properties of drugs."""

    @property
    def drug_names(self) -> pl.Series:
        names = self.drug_facts.statements.filter(kind="name")
        in_use = names.join(self.uses.filter(is_reference=False), on=RECORD, how="semi")
        return in_use["value"].unique().sort()


def read_known_uses(folder: StudyFolder, study: Study, settings: OffLabel) -> KnownUses:
    use_paths = settings.known_uses or study.knowledge.indications
    listed = read_facts(map(folder.resolve, use_paths))
    database = read_facts(map(folder.resolve, settings.drugs or study.knowledge.drugs))
    in_both = pl.col("source").is_in(listed.files["source"].implode())
    uses = pl.concat(
        [
            listed.uses.with_columns(is_reference=False),
            database.uses.filter(~in_both).with_columns(is_reference=True),
        ]
    ).filter(pl.col("status").is_in(KNOWN_USE_STATUSES))
    if uses["is_reference"].all():
        raise ReindicateError(
            "study.yml: `offlabel` learns from known uses and has none; "
            "name a table of drugs and their indications in offlabel.known_uses"
        )
    facts = Facts.concat([listed, database])
    return KnownUses(with_disease_keys(uses), replace(facts, uses=facts.uses.clear()))
