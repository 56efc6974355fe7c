"""ATLAS cohort definitions, in the JSON that its Export tab gives."""

import json

from reindicate.study import StudyFolder
from tests.sources.deliveries import write_files


def window(first, last, **flags):
    """Days from the cohort's start. None is no limit."""
    start = {"Days": first and abs(first), "Coeff": -1 if first is None or first < 0 else 1}
    end = {"Days": last and abs(last), "Coeff": 1 if last is None or last >= 0 else -1}
    return {"Start": start, "End": end, **flags}


def condition(codeset=0, **attributes):
    return {"ConditionOccurrence": {"CodesetId": codeset, **attributes}}


def at_least_one(criterion, start_window, **more):
    correlated = {"Criteria": criterion, "StartWindow": start_window, **more}
    return {"Type": "ALL", "CriteriaList": [correlated | {"Occurrence": {"Type": 2, "Count": 1}}]}


def definition(*concepts, entry=None, rule=None, limit="All", post_days=0):
    """Each concept, with its descendants, is a concept set. An entry lasts a day."""
    items = [[{"concept": {"CONCEPT_ID": each}, "includeDescendants": True}] for each in concepts]
    return {
        "ConceptSets": [
            {"id": number, "name": "x", "expression": {"items": own}}
            for number, own in enumerate(items)
        ],
        "PrimaryCriteria": {
            "CriteriaList": [entry or condition()],
            "ObservationWindow": {"PriorDays": 0, "PostDays": post_days},
            "PrimaryCriteriaLimit": {"Type": "All"},
        },
        "QualifiedLimit": {"Type": "First"},
        "ExpressionLimit": {"Type": limit},
        "InclusionRules": [{"name": "rule", "expression": rule}] if rule else [],
        "EndStrategy": {"DateOffset": {"DateField": "StartDate", "Offset": 0}},
        "CollapseSettings": {"CollapseType": "ERA", "EraPad": 0},
    }


def write_study_of(root, source, files=(), **sections):
    """A file that is given as a dict is saved as JSON."""
    study = {"name": "test", "source": source, "negative_controls": [], **sections}
    listed = dict(files) | {"study.yml": study}
    write_files(root, {n: json.dumps(c) if isinstance(c, dict) else c for n, c in listed.items()})
    return StudyFolder.of(root)
