"""What is already known about drugs: their identity, uses and properties."""

from reindicate.evidence.knowledge.facts import Facts
from reindicate.evidence.knowledge.linking import DrugKnowledge, link_knowledge, load_knowledge
from reindicate.evidence.knowledge.reading import read_drug_terms, read_facts

__all__ = [
    "DrugKnowledge",
    "Facts",
    "link_knowledge",
    "load_knowledge",
    "read_drug_terms",
    "read_facts",
]
