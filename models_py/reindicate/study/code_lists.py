"""A code set as a list of items, from study.yml and the file that it names."""

from reindicate.study.code_items import Item, icd_items
from reindicate.study.code_list_files import read_code_list
from reindicate.study.criteria import Criterion, Measurement
from reindicate.study.folder import StudyFolder
from reindicate.terminology.procedures import procedure_range


def code_set_items(code_set: Criterion, folder: StudyFolder) -> list[Item]:
    """Its own codes, without those of its measurement or under `any_of`."""
    return [
        *(item for code in code_set.icd9 for item in icd_items(code, 9)),
        *(item for code in code_set.icd10 for item in icd_items(code, 10)),
        *(Item(concept_id=concept_id) for concept_id in code_set.concepts),
        *(
            Item(None, codes.first, codes.last, vocabulary=vocabulary)
            for vocabulary, codes in map(procedure_range, code_set.procedures)
        ),
        *(read_code_list(folder.resolve(code_set.file)) if code_set.file else []),
    ]


def measurement_items(measurement: Measurement) -> list[Item]:
    return [
        *(Item(None, code, code, vocabulary="LOINC") for code in measurement.loinc),
        *(Item(concept_id=concept_id) for concept_id in measurement.concepts),
    ]
