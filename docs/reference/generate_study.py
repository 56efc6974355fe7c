"""Write study.md from the study's model: python docs/reference/generate_study.py"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from reindicate.study import Study
from reindicate.study.code_sets import CodeSet
from reindicate.study.criteria import Criterion
from reindicate.study.loading import MAX_BYTES, MAX_DEPTH

PAGE = Path(__file__).with_name("study.md")
INTRODUCTION = f"""# study.yml

Generated from the study's model by `python docs/reference/generate_study.py`.

Only `name` is always required; `screen` also needs `source`, `disease` and `outcomes`. Paths are
relative to the file. Codes are read as typed, so `410.10` and `042` keep their zeros. A key left
blank takes its default, a lone value stands for a list of one, and an unknown key is an error. The
file may hold {MAX_BYTES:,} bytes and nest {MAX_DEPTH} levels.
"""


def parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from parts(argument)


def nested_model(field: FieldInfo) -> type[BaseModel] | None:
    models = (part for part in parts(field.annotation) if isinstance(part, type(BaseModel)))
    return next(models, None)


def is_plain_code_set(model: type[BaseModel]) -> bool:
    return model.model_fields.keys() <= CodeSet.model_fields.keys() and issubclass(model, Criterion)


def row(name: str, field: FieldInfo) -> str:
    meaning, nested = " ".join((field.description or "").split()), nested_model(field)
    choices = [
        f"`{choice}`"
        for part in parts(field.annotation)
        if get_origin(part) is Literal
        for choice in get_args(part)
    ]
    if nested:
        meaning += f" [Keys](#{'code-set' if is_plain_code_set(nested) else name})."
    elif choices:
        meaning += f" Values: {', '.join(choices)}."
    value = to_jsonable_python(field.default) if not field.is_required() else None
    default = "required" if field.is_required() else ""
    if value not in (None, [], {}) and not nested:
        default = "`" + json.dumps(value).replace('"', "") + "`"
    if name == "negative_controls":
        default = f"{len(value)} built-in"
    return f"| `{name}` | {default} | {meaning.replace('|', '&#124;')} |\n"


def sections(title: str, model: type[BaseModel]) -> Iterator[str]:
    fields, lead = model.model_fields, ""
    if issubclass(model, CodeSet) and model is not CodeSet:
        fields = {name: field for name, field in fields.items() if name not in CodeSet.model_fields}
        lead = "The keys of a [code set](#code-set), and:\n\n"
    rows = "".join(row(name, field) for name, field in fields.items())
    yield f"\n## {title}\n\n{lead}| Key | Default | Meaning |\n| --- | --- | --- |\n{rows}"
    for name, field in fields.items():
        if (nested := nested_model(field)) and not is_plain_code_set(nested):
            yield from sections(name, nested)


def page() -> str:
    return INTRODUCTION + "".join([*sections("Top level", Study), *sections("Code set", CodeSet)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
