"""What every section of study.yml has in common."""

import difflib
from datetime import date
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

YAML_BLANKS = ("", "~", "null")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, values: Any) -> Any:
        """A key left blank takes its default, and a lone value stands for a list of one."""
        if not isinstance(values, dict):
            return values
        typed: dict[Any, Any] = {}
        for key, value in values.items():
            if key not in cls.model_fields:
                # Pydantic refuses it along with all the others, and hands this advice back.
                typed[key] = _advice(str(key), list(cls.model_fields))
                continue
            if isinstance(value, str) and value in YAML_BLANKS:
                continue
            annotation = cls.model_fields[key].annotation
            if date in (annotation, *get_args(annotation)) and str(value).strip().isdigit():
                raise ValueError(f"{key}: {value} is a number; write a date, as in 2016-01-31")
            wants_list = get_origin(annotation) is list
            typed[key] = [value] if wants_list and isinstance(value, str | dict) else value
        return typed


def _advice(key: str, known: list[str]) -> str:
    closest = difflib.get_close_matches(key.lower(), known, n=1)
    return f"did you mean '{closest[0]}'?" if closest else f"use one of {', '.join(known)}"
