"""The commented files that a new study's study.yml starts as."""

from importlib.resources import files
from pathlib import Path

from reindicate.atomic import make_folder
from reindicate.errors import ReindicateError


def write_template(root: Path, template: str = "screen") -> Path:
    make_folder(root)
    path = root / "study.yml"
    try:
        with path.open("xb") as file:
            file.write(
                files("reindicate.study").joinpath("templates", f"{template}.yml").read_bytes()
            )
    except FileExistsError:
        raise ReindicateError(
            f"{path}: exists already and was left as it is; edit it, or name another folder"
        ) from None
    return path
