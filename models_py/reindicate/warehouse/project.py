"""The small dbt project that makes a folder run the installed models."""

import os
import shutil
from pathlib import Path

import reindicate
from reindicate.errors import ReindicateError
from reindicate.fingerprints import files_fingerprint

DBT_PACKAGE = (Path(reindicate.__file__).parent / "dbt_project").resolve()
STUDY_PROJECT = DBT_PACKAGE / "study_project"
PACKAGE_LINK = "dbt_packages/reindicate"
NOT_FOR_GIT = """\
# Patient level: never commit these.
/claims
/notes*
/mentions.parquet
/warehouse.duckdb*
/.reindicate
/logs
/target
# Particular to this machine.
/dbt_packages
/.user.yml
"""


def write_dbt_project(root: Path) -> None:
    """Write what bare `dbt run` needs into a folder, keeping files that are there already."""
    root.mkdir(parents=True, exist_ok=True)
    for template in STUDY_PROJECT.iterdir():
        if not (root / template.name).exists():
            shutil.copyfile(template, root / template.name)
    if not (ignored := root / ".gitignore").exists():
        ignored.write_text(NOT_FOR_GIT, encoding="utf-8")
    link(root / PACKAGE_LINK, DBT_PACKAGE)


def repair_dbt_project(root: Path) -> None:
    """Point a study's link at this installation, after an upgrade, a move or a copy."""
    settings = root / "dbt_project.yml"
    if settings.is_file() and PACKAGE_LINK.encode() in settings.read_bytes():
        link(root / PACKAGE_LINK, DBT_PACKAGE)


def require_installed_models(root: Path) -> None:
    """Stop a bare `dbt run` that has parsed the models of another release."""
    parsed = root / PACKAGE_LINK
    if parsed.is_dir() and models_fingerprint(parsed) != models_fingerprint(DBT_PACKAGE):
        link(parsed, DBT_PACKAGE)
        raise ReindicateError(
            f"{parsed}: held the models of another release, and is now repaired; run dbt again"
        )


def models_fingerprint(package: Path) -> str:
    return files_fingerprint(package, "**/*.sql", "**/*.yml", "**/*.md")


def link(path: Path, target: Path) -> None:
    if os.path.realpath(path) == os.path.realpath(target):
        return
    unlink(path)
    path.parent.mkdir(exist_ok=True)
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError as error:
        raise ReindicateError(
            f"{path}: cannot be made a symbolic link ({error.strerror}); keep the study in a "
            "folder that you own, on a file system that has links"
        ) from None


def unlink(path: Path) -> None:
    """Remove a link, or the file or folder that a copy of the study made of it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
