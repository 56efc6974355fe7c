"""Decide which records of all sources are one drug. A missed link is better than a wrong one.

Published cross-references send esomeprazole to omeprazole and etretinate to acitretin, and
synonym lists mix in related drugs. So records meet by name first, and any other link is made only
where no source lists the two as different drugs and no rival link contradicts it.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import polars as pl

from reindicate.terminology.drug_names import with_name_keys

RECORD = ["source", "record"]
MIN_SYNONYM_LENGTH = 4
# A plural such as "penicillins" is a class, to which thesauri send its members.
PLURAL_ENDINGS = ("es", "ds", "ns", "ls")
# More names than this in one tangle of links is a shared placeholder, not one drug.
MAX_LINKED_AT_ONCE = 50


@dataclass
class Drug:
    parents: dict[str, str] = field(default_factory=dict)
    """Its name keys, each with that name's key without an ester."""
    ids_by_source: dict[str, set[str]] = field(default_factory=dict)

    def absorb(self, other: "Drug") -> None:
        self.parents |= other.parents
        for source, ids in other.ids_by_source.items():
            self.ids_by_source.setdefault(source, set()).update(ids)

    def is_listed_apart_from(self, other: "Drug") -> bool:
        return any(
            ids.isdisjoint(other.ids_by_source.get(source, ids))
            for source, ids in self.ids_by_source.items()
        )

    def looks_derived_from(self, other: "Drug") -> bool:
        """Whether one name contains the other, as escitalopram contains citalopram."""
        return any(
            parent != other_parent and (parent in other_parent or other_parent in parent)
            for parent in self.parents.values()
            for other_parent in other.parents.values()
        )


class Identity:
    """Nodes (name keys, or the ids of nameless records) gathered into drugs."""

    def __init__(self, nodes: pl.DataFrame) -> None:
        self.drugs: dict[str, Drug] = defaultdict(Drug)
        self._absorbed_by: dict[str, str] = {}
        for node, parent, source, identifier in nodes.iter_rows():
            if parent:
                self.drugs[node].parents[node] = parent
            if identifier:
                self.drugs[node].ids_by_source.setdefault(source, set()).add(identifier)

    def key(self, node: str) -> str:
        while node in self._absorbed_by:
            node = self._absorbed_by[node]
        return node

    def link(self, pairs: Iterable[tuple[str, str]], *, beware_of_derivatives: bool) -> None:
        """Make the links of one strength at once, so that their order cannot matter."""

        def differ(first: str, second: str) -> bool:
            one, other = self.drugs[first], self.drugs[second]
            return one.is_listed_apart_from(other) or (
                beware_of_derivatives and one.looks_derived_from(other)
            )

        keys = {(self.key(first), self.key(second)) for first, second in pairs}
        for group in _connected(pair for pair in keys if pair[0] != pair[1] and not differ(*pair)):
            if len(group) <= MAX_LINKED_AT_ONCE and not any(
                differ(*pair) for pair in combinations(group, 2)
            ):
                survivor, *others = sorted(group, key=lambda key: (":" in key, len(key), key))
                for other in others:
                    self.drugs[survivor].absorb(self.drugs.pop(other))
                    self._absorbed_by[other] = survivor


def link_records(statements: pl.DataFrame) -> pl.DataFrame:
    """The `drug_key` of every record (`source`, `record`)."""
    ids, xrefs, synonyms = (_values(statements, kind) for kind in ("id", "xref", "synonym"))
    records = _nodes(statements, ids)
    ids, xrefs, synonyms = (
        values.join(records, on=RECORD).select("node", "value").unique()
        for values in (ids, xrefs, synonyms)
    )
    names = records.drop_nulls("parent_key").select("node", "parent_key").unique()
    by_id = _pairs(ids, ids.group_by("value").agg(pl.col("node").min()))
    by_xref = _pairs(xrefs, ids)
    vocabulary = pl.col("value").str.split(":").list.first()
    by_sole_xref = _pairs(
        xrefs.filter(pl.len().over("value") == 1, pl.len().over("node", vocabulary) == 1), ids
    )
    by_synonym = _pairs(
        with_name_keys(synonyms, "value")
        .filter(pl.col("name_key").str.len_chars() >= MIN_SYNONYM_LENGTH)
        .select("node", value="name_key"),
        names.select("node", value="node"),
    )
    by_ester = _pairs(names.select("node", value="parent_key"), names.select("node", value="node"))

    linkable = {node for pair in by_id | by_xref | by_synonym | by_ester for node in pair}
    identity = Identity(
        records.filter(pl.col("node").is_in(list(linkable)))
        .join(_values(statements, "id"), on=RECORD, how="left")
        .select("node", "parent_key", "source", "value")
    )
    identity.link(by_id, beware_of_derivatives=False)
    identity.link(by_xref & (by_synonym | by_ester), beware_of_derivatives=True)
    for pairs in (by_synonym, by_ester, by_sole_xref):
        of_drugs = [pair for pair in pairs if not any(n.endswith(PLURAL_ENDINGS) for n in pair)]
        identity.link(of_drugs, beware_of_derivatives=True)
    keys = {node: identity.key(node) for node in linkable}
    return records.select(*RECORD, drug_key=pl.col("node").replace(keys))


def _values(statements: pl.DataFrame, kind: str) -> pl.DataFrame:
    return statements.filter(pl.col("kind") == kind).select(*RECORD, "value")


def _nodes(statements: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """A record without a name borrows that of a record with its id, or else stands as that id."""
    named = with_name_keys(_values(statements, "name"), "value").drop_nulls("name_key")
    named = named.select(*RECORD, "parent_key", node="name_key").unique(RECORD)
    # An id that goes by two names may be mistyped in one place; the commoner name is used.
    names_by_id = (
        ids.join(named, on=RECORD)
        .group_by("value", "node", "parent_key")
        .len()
        .sort("len", "node", "parent_key", descending=[True, False, False])
        .unique("value", keep="first")
    )
    nameless = (
        statements.select(RECORD)
        .unique()
        .join(named, on=RECORD, how="anti")
        .join(ids, on=RECORD, how="left")
        .join(names_by_id, on="value", how="left")
        .sort("node", "value", nulls_last=True)
        .unique(RECORD, keep="first")
        .select(*RECORD, "parent_key", node=pl.coalesce("node", "value", "record"))
    )
    return pl.concat([named, nameless])


def _pairs(left: pl.DataFrame, right: pl.DataFrame) -> set[tuple[str, str]]:
    """Different nodes that share a value."""
    right = right.filter(pl.len().over("value") <= MAX_LINKED_AT_ONCE)
    pairs = left.join(right, on="value").filter(pl.col("node") != pl.col("node_right"))
    return {(min(pair), max(pair)) for pair in pairs.select("node", "node_right").iter_rows()}


def _connected(pairs: Iterable[tuple[str, str]]) -> list[set[str]]:
    if not (pairs := list(pairs)):
        return []
    # Every publication comes this way, and this import takes a quarter of a second.
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet()
    for pair in pairs:
        groups.add(pair[0])
        groups.add(pair[1])
        groups.merge(*pair)
    return list(groups.subsets())
