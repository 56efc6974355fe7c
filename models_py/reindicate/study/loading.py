"""Read study.yml, keeping every code as the text that was typed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.error import MarkedYAMLError

from reindicate.errors import ReindicateError, without_passwords
from reindicate.study.model import Study

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_VALUES = 1_000_000
MAX_LISTED = 30


def load_study(path: Path) -> Study:
    """Paths inside the study stay as typed; `StudyFolder.resolve` anchors them."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ReindicateError(
            f"{path}: {error.strerror}; name a study file, or make one with `reindicate init`"
        ) from None
    if len(content) > MAX_BYTES:
        raise ReindicateError(
            f"{path}: over {MAX_BYTES:,} bytes; move long code lists to CSV files"
        )
    try:
        _refuse_runaway_yaml(content, path)
        # The base loader makes no numbers, so 410.10 and 042 keep their zeros.
        values = YAML(typ="base").load(content)
    except YAMLError as error:
        raise ReindicateError(f"{path}: {_yaml_problem(error)}; correct the YAML") from None
    if not isinstance(values, dict):
        raise ReindicateError(f"{path}: holds no settings; start it with `name: my study`")
    return parse_study(values, str(path))


def parse_study(values: Mapping[str, Any], origin: str = "study.yml") -> Study:
    try:
        return Study.model_validate(dict(values))
    except ValidationError as error:
        raise ReindicateError(f"{origin}: {_problems(error)}") from None


def _refuse_runaway_yaml(content: bytes, path: Path) -> None:
    """Measure the document with its aliases expanded, without expanding them."""
    size = 0
    anchored_sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in YAML(typ="base").parse(content):
        size += anchored_sizes.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, size))
        elif isinstance(event, events.CollectionEndEvent):
            anchor, size_at_start = open_collections.pop()
            anchored_sizes[anchor] = size - size_at_start
        if len(open_collections) > MAX_DEPTH or size > MAX_VALUES:
            raise ReindicateError(
                f"{path}: nests deeper than {MAX_DEPTH} levels or holds over {MAX_VALUES:,} "
                "values; simplify it"
            )


def _yaml_problem(error: YAMLError) -> str:
    if isinstance(error, MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {' '.join(str(error.problem).split())}"
    return f"{str(error).splitlines()[0]} (save it as UTF-8)"


def _problems(error: ValidationError) -> str:
    """Every unknown key, or else the first other problem, which may have caused the rest."""
    problems = error.errors()
    unknown = [problem for problem in problems if problem["type"] == "extra_forbidden"]
    described = list(dict.fromkeys(map(_described, unknown or problems[:1])))
    more = [f"and {len(described) - MAX_LISTED} more"] if len(described) > MAX_LISTED else []
    return " | ".join(described[:MAX_LISTED] + more)


def _described(problem: ErrorDetails) -> str:
    is_unknown = problem["type"] == "extra_forbidden"
    # Pydantic puts the branches of a union in the location; only keys and positions help a user.
    steps = [
        f"[{step + 1}]" if isinstance(step, int) else f".{step}"
        for step in problem["loc"][: -1 if is_unknown else None]
        if isinstance(step, int) or (step.isidentifier() and step.islower())
    ]
    where = "".join(steps).lstrip(".")
    found = without_passwords(problem["input"])[:60]
    if is_unknown:
        cause = f"unknown key {without_passwords(problem['loc'][-1])[:60]!r}; {problem['input']}"
    elif problem["type"] == "missing":
        cause = "is missing; add it"
    elif problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "model_type":
        cause = f"found {found!r}; give keys and values, as `init` shows"
    else:
        cause = f"found {found!r}; {problem['msg'].replace('Input', 'it', 1)}"
    return f"{where}: {cause}" if where else cause
