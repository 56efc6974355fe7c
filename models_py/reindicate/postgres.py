"""Connect to PostgreSQL, with errors that never show the URL."""

import os
from typing import TYPE_CHECKING

from reindicate.errors import ReindicateError, require_extra

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Connection

CONNECT_SECONDS = 15
# The driver's own words can quote the URL, and so the password: only these are passed on.
CONNECTION_PROBLEMS = {
    "authentication failed": "the user or password was refused",
    "no password supplied": "the server wants a password",
    "pg_hba.conf": "the server does not admit this user from this host",
    "does not exist": "the database or user does not exist",
    "could not translate host": "the host is unknown",
    "Is the server running": "no server answers there",
    "timeout expired": "no server answers there",
}


def connect_postgres(url_variable: str, setting: str) -> "Connection":
    """`setting` is the key of study.yml that asks for the connection."""
    require_extra("postgres", "adbc_driver_postgresql")
    from adbc_driver_postgresql import dbapi

    url = os.environ.get(url_variable)
    if not url:
        raise ReindicateError(
            f"study.yml: {setting} needs the environment variable {url_variable}; "
            "set it to postgresql://user:password@host/database"
        )
    if "connect_timeout" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
        separator = " " if "://" not in url else "&" if "?" in url else "?"
        url += f"{separator}connect_timeout={CONNECT_SECONDS}"
    try:
        return dbapi.connect(url)
    except dbapi.Error as error:
        causes = [cause for sign, cause in CONNECTION_PROBLEMS.items() if sign in str(error)]
    cause = causes[0] if causes else "the URL is malformed or was refused"
    raise ReindicateError(f"PostgreSQL: {cause}; correct {url_variable}")
