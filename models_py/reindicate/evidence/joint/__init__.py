"""Ties the newest run of each kind to one drug identity, for the evidence marts."""

from reindicate.evidence.joint.linking import link_evidence
from reindicate.evidence.joint.study_knowledge import study_diseases, study_facts

__all__ = ["link_evidence", "study_diseases", "study_facts"]
