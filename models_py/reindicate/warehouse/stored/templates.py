"""The dbt project's own SQL, rendered without dbt, so that no rule is written twice."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment

from reindicate.warehouse.project import DBT_PACKAGE

VERDICT_MODEL = "models/results/verdicts.sql"
PUBLISHING_MACROS = "macros/published.sql"
DISCLOSURE_MACROS = "macros/disclosure.sql"


def rendered(path: str, **context: Any) -> Any:
    """A file's macros and variables, as attributes. As a string it is the file's SQL."""
    return _template(path).make_module(context)


def verdict_model(relation: Callable[[str], str] = "estimates.{}".format) -> Any:
    """The model `verdicts`. `relation` gives the SQL for each stored table that it reads."""
    return rendered(
        VERDICT_MODEL,
        source=lambda _source, table: relation(table),
        trial_key=rendered(PUBLISHING_MACROS).trial_key,
    )


@cache
def _template(path: str) -> Any:
    return Environment().from_string((DBT_PACKAGE / path).read_text(encoding="utf-8"))
