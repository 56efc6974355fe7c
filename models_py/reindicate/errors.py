"""The one error that users are meant to see."""

import importlib.util
import re

# A URL that was taken for a path has lost one of its slashes.
PASSWORD = re.compile(r"(?i)(\w:/+[^\s:/]*:)\S*(?=@)|(password\s*=\s*)[^\s&]+")


def without_passwords(text: object) -> str:
    return PASSWORD.sub(r"\1\2***", str(text))


class ReindicateError(Exception):
    """A problem the user can fix. The message is one line: the file, the cause and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if an optional dependency is missing."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise ReindicateError(
            f"This needs the '{extra}' extra ({', '.join(missing)} is not installed). "
            f"In a clone of reindicate, run: pip install '.[{extra}]'"
        )
