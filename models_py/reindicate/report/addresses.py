"""The part of the page's address that opens a panel. It names its subject, so it outlives a run."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import quote_plus

Key = TypeVar("Key")


def address(kind: str, *names: str) -> str:
    """Such as trial/atorvastatin/heart+failure/pooled/lstm. The drug comes first."""
    return "/".join([kind, *map(quote_plus, names)])


def distinct_names(named: Mapping[Key, tuple[str, str]]) -> dict[Key, str]:
    """From each drug's name and id: the name, with the id where two drugs share the name."""
    n_drugs = Counter(name for name, _ in named.values())
    return {
        key: name if n_drugs[name] == 1 else f"{name} {drug_id}"
        for key, (name, drug_id) in named.items()
    }
