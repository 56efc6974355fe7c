"""Prefect's forms, made from the study's own model and filled in from its file."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from reindicate.study import Study

Schema = dict[str, Any]

# These are on view, in this order. Every other setting is behind a tab.
MAIN_SETTINGS = {
    "design": ["follow_up_days"],
    "candidates": ["min_users", "only", "levels"],
    "comparator": ["strategies", "drugs"],
    "analysis": ["propensity", "fdr"],
}
OTHER_SETTINGS = "more"
TITLES = {
    "follow_up_days": "Follow-up, in days",
    "min_users": "Fewest users",
    "only": "Drugs to try",
    "strategies": "Compare with",
    "propensity": "Propensity models",
    "fdr": "False discovery rate",
    "atc_level": "ATC level",
    "icd9": "ICD-9 codes",
    "icd10": "ICD-10 codes",
    "loinc": "LOINC codes",
    "atlas": "ATLAS definition",
    "min_claims": "Fewest claims",
    "min_events": "Fewest events",
    "prior": "Earlier events",
    OTHER_SETTINGS: "More settings",
}
DRUG = {"type": "string", "description": "The name or id of one ingredient."}


@dataclass(frozen=True)
class Form:
    """Sections that are not in it, such as `source` and `publish`, only the file can set."""

    sections: tuple[str, ...] = ()
    asks_for_drug: bool = False

    def schema(self, study: Study) -> Schema:
        model = _without_null(Study.model_json_schema(ref_template="#/definitions/{model}"))
        values = study.model_dump(mode="json", exclude_none=True)
        fields = {"drug": DRUG} if self.asks_for_drug else {}
        for name in self.sections:
            field = model["properties"][name]
            if name in MAIN_SETTINGS:
                keys = model["$defs"][field["$ref"].rpartition("/")[2]]["properties"]
                fields[name] = self._section(name, keys, values[name])
            else:
                fields[name] = _behind_tab(field, values.get(name))
        return _group(fields) | {
            "title": "Parameters",
            "required": ["drug"] if self.asks_for_drug else [],
            "definitions": {
                name: part | _group(part["properties"]) if "properties" in part else part
                for name, part in model["$defs"].items()
            },
        }

    def prefilled(self, study: Study) -> dict[str, Any]:
        shown = {name: set(self._main(name)) for name in self.sections if name in MAIN_SETTINGS}
        closed_tabs = dict.fromkeys(self.sections)
        return closed_tabs | study.model_dump(mode="json", include=shown, exclude_none=True)

    def _main(self, section: str) -> list[str]:
        is_replaced_by_drug = self.asks_for_drug and section == "candidates"
        return ["min_users"] if is_replaced_by_drug else MAIN_SETTINGS[section]

    def _section(self, name: str, keys: dict[str, Schema], values: dict[str, Any]) -> Schema:
        # Messages name a setting by its key, so each description ends with it.
        fields = {
            key: _with_default(field, values.get(key))
            | {"description": f"{field.get('description', '')} ({name}.{key})"}
            for key, field in keys.items()
        }
        others = {key: field for key, field in fields.items() if key not in MAIN_SETTINGS[name]}
        main = {key: fields[key] for key in self._main(name)}
        return _group(main | {OTHER_SETTINGS: _behind_tab(_group(others), None)})


@cache
def optional_groups() -> frozenset[str]:
    """The keys below a section, such as `measurement`, that hold a group of settings or nothing."""
    return frozenset(
        key
        for part in Study.model_json_schema()["$defs"].values()
        for key, field in part.get("properties", {}).items()
        if {"type": "null"} in field.get("anyOf", []) and "$ref" in field["anyOf"][0]
    )


def _with_default(field: Schema, value: Any) -> Schema:
    """The UI fills a field with its default, which must be the study's value and not ours."""
    bare = {key: part for key, part in field.items() if key != "default"}
    return bare if value is None else bare | {"default": value}


def _behind_tab(field: Schema, value: Any) -> Schema:
    """The UI cannot fold a group away, but it draws a choice of types as tabs."""
    opened = _with_default(field, value) | {"title": "Change"}
    # Without this default too, the UI goes back to the first tab as it fills the second.
    return _with_default({"anyOf": [{"type": "null", "title": "As in study.yml"}, opened]}, value)


def _group(fields: dict[str, Schema]) -> Schema:
    """A definition's name comes first, since it says what the fields below it define."""
    fields = dict(sorted(fields.items(), key=lambda field: field[0] != "name"))
    properties = {
        key: field | {"title": TITLES.get(key, key.replace("_", " ").capitalize()), "position": n}
        for n, (key, field) in enumerate(fields.items())
    }
    return {"type": "object", "properties": properties}


def _without_null(schema: Any) -> Any:
    """The UI draws `int | None` as tabs. A field that may be left blank says the same."""
    if isinstance(schema, list):
        return [_without_null(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    choices = [choice for choice in schema.get("anyOf", []) if choice.get("type") != "null"]
    if len(choices) == 1:
        schema = choices[0] | {key: value for key, value in schema.items() if key != "anyOf"}
    return {key: _without_null(value) for key, value in schema.items() if value is not None}
