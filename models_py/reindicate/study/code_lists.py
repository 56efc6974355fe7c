"""A code set as a list of items, from study.yml and the file that it names."""

from reindicate.study.code_items import Item, icd_items
from reindicate.study.code_list_files import read_code_list
from reindicate.study.code_sets import CodeSet
from reindicate.study.folder import StudyFolder


def code_set_items(code_set: CodeSet, folder: StudyFolder) -> list[Item]:
    return [
        *(item for code in code_set.icd9 for item in icd_items(code, 9)),
        *(item for code in code_set.icd10 for item in icd_items(code, 10)),
        *(Item(concept_id=concept_id) for concept_id in code_set.concepts),
        *(read_code_list(folder.resolve(code_set.file)) if code_set.file else []),
    ]
