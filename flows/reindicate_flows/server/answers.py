"""Lay a form's answers over the study, and say what they changed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from reindicate.errors import ReindicateError
from reindicate.study import Study, parse_study
from reindicate_flows.server.forms import OTHER_SETTINGS, Form, optional_groups

ORIGIN = "The form"
# Keys whose value is a path. An error about a file quotes from it, so a form may name no new one.
FILE_KEYS = ("file", "atlas", "cohort", "table")
BLAMED_KEY = re.compile(r"study\.yml: ([\w.]+)")


@dataclass(frozen=True)
class Answered:
    study: Study
    changes: dict[str, str]
    """By key, the value before and after."""
    is_one_drug: bool = False

    def in_terms_of_form(self, message: str) -> str:
        """The library takes every setting to come from study.yml."""
        blamed = BLAMED_KEY.match(message)
        if blamed and any(key.startswith(blamed[1]) for key in self.changes):
            message = message.replace("study.yml", ORIGIN, 1)
        if self.is_one_drug and "candidates.only" in message:
            message = message.replace("candidates.only", "Drug").removesuffix(" or remove it")
        return message


def answer(form: Form, study: Study, answers: Mapping[str, Any]) -> Answered:
    before = study.model_dump(mode="json", exclude_none=True)
    after = _overlaid(before, {name: answers.get(name) for name in form.sections})
    if not set(_files(after)) <= set(_files(before)):
        raise ReindicateError(f"{ORIGIN}: cannot name a new file; add it to study.yml instead")
    if form.asks_for_drug:
        drug = (answers.get("drug") or "").strip()
        if not drug or "+" in drug:
            raise ReindicateError(f"{ORIGIN}: Drug: name one ingredient")
        after["candidates"] = after["candidates"] | {"levels": ["ingredient"], "only": [drug]}
    changed = parse_study(after, ORIGIN)
    old, new = dict(_flat(before)), dict(_flat(changed.model_dump(mode="json", exclude_none=True)))
    changes = {
        key: f"from {_text(old.get(key))} to {_text(new.get(key))}"
        for key in old | new
        if old.get(key) != new.get(key)
    }
    return Answered(changed, changes, form.asks_for_drug)


def _overlaid(own: Any, given: Any) -> Any:
    """A blank keeps the study's value. A definition under a new name inherits nothing."""
    if given is None or given == "":
        return own
    if isinstance(given, list):
        named = {each.get("name"): each for each in own or [] if isinstance(each, dict)}
        return [
            _overlaid(named.get(each.get("name", "")), each) if isinstance(each, dict) else each
            for each in given
        ]
    if not isinstance(given, dict):
        return given
    given = given | (given.get(OTHER_SETTINGS) or {})
    is_same = isinstance(own, dict) and given.get("name") in (None, own.get("name"))
    merged = dict(own) if is_same else {}
    for key in given.keys() - {OTHER_SETTINGS}:
        merged[key] = _overlaid(merged.get(key), given[key])
    # The UI sends a definition's optional groups even when nobody has filled them in.
    for key in optional_groups():
        if isinstance(merged.get(key), dict) and not any(merged[key].values()):
            del merged[key]
    return {key: value for key, value in merged.items() if value is not None}


def _flat(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _flat(part, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list) and any(isinstance(part, dict) for part in value):
        for number, part in enumerate(value, start=1):
            yield from _flat(part, f"{key}[{number}]")
    elif value != []:
        yield key, value


def _files(settings: dict[str, Any]) -> Iterator[str]:
    return (str(value) for key, value in _flat(settings) if key.rpartition(".")[2] in FILE_KEYS)


def _text(value: Any) -> str:
    return "nothing" if value is None else json.dumps(value, ensure_ascii=False)
