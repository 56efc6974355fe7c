"""One page for each drug, under whichever id and name a run knows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from reindicate.report import blocks
from reindicate.report.addresses import address, distinct_names
from reindicate.report.formats import Row


@dataclass
class Drug:
    key: str
    name: str
    anchor: str = ""
    ids: set[tuple[str, str]] = field(default_factory=set)
    """Each kind of run, with an id that it has for the drug."""

    def ids_in(self, kind: str) -> list[str]:
        return sorted(drug_id for own_kind, drug_id in self.ids if own_kind == kind)


class DrugIndex:
    """Only drugs that the report links to get a page, since a run can rank thousands."""

    def __init__(self, identities: Sequence[Row]) -> None:
        """From rows of `drug_identities`. The screen's name for a drug is preferred."""
        self.linked: dict[str, Drug] = {}
        self._by_key: dict[str, Drug] = {}
        self._by_id: dict[tuple[str, str], Drug] = {}
        self._by_name: dict[str, Drug] = {}
        for row in sorted(identities, key=lambda row: (row["source"] != "screen", row["drug_id"])):
            key, name = row["drug_key"], row["drug_name"] or row["drug_id"]
            drug = self._by_key.setdefault(key, Drug(key, name))
            drug.ids.add((row["source"], row["drug_id"]))
            self._by_id[row["source"], row["drug_id"]] = drug
            self._by_name.setdefault(name.casefold(), drug)
        named = {key: (drug.name, min(drug.ids)[1]) for key, drug in self._by_key.items()}
        for key, name in distinct_names(named).items():
            self._by_key[key].anchor = address("drug", name)

    def find(self, kind: str, drug_id: str) -> Drug | None:
        return self._by_id.get((kind, drug_id))

    def named(self, name: str) -> Drug | None:
        return self._by_name.get(name.casefold())

    def has_other_evidence(self, kind: str, drug_id: str) -> bool:
        drug = self.find(kind, drug_id)
        return drug is not None and any(other != kind for other, _ in drug.ids)

    def anchor(self, kind: str, drug_id: str) -> str | None:
        return self._anchor(self.find(kind, drug_id))

    def link(self, kind: str, drug_id: str, text: str) -> Markup:
        return blocks.link(self.anchor(kind, drug_id), text)

    def link_by_key(self, key: str, text: str) -> Markup:
        return blocks.link(self._anchor(self._by_key.get(key)), text)

    def link_by_name(self, name: str) -> Markup:
        return blocks.link(self._anchor(self.named(name)), name)

    def way_to_page(self, kind: str, drug_id: str) -> Markup:
        drug = self.find(kind, drug_id)
        if drug is None:
            return blocks.NOTHING
        return blocks.element("p", self.link(kind, drug_id, f"All the evidence on {drug.name}"))

    def column(self, kind: str) -> blocks.Column:
        """For rows with the drug_id and drug_name of that kind of run."""
        return blocks.Column(
            "Drug", lambda row: self.link(kind, row["drug_id"], row["drug_name"]), style="name"
        )

    def _anchor(self, drug: Drug | None) -> str | None:
        return self.linked.setdefault(drug.key, drug).anchor if drug else None
