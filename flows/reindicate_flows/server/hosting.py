"""Start a private Prefect server. Prefect reads its settings on import, so that comes later."""

import ipaddress
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reindicate.errors import ReindicateError
from reindicate.study import StudyFolder
from reindicate_flows.server.owner_only import can_identify_callers

AUTHENTICATION = "PREFECT_SERVER_API_AUTH_STRING"
UI_DIRECTORY = "PREFECT_SERVER_UI_STATIC_DIRECTORY"
# Tells runs that the server has their reports, and where.
REPORTS_ADDRESS = "REINDICATE_REPORTS_ADDRESS"
EVERY_ADDRESS = "0.0.0.0"
START_SECONDS = 300
STOP_SECONDS = 10


@contextmanager
def private_server(folders: Sequence[StudyFolder], host: str, port: int) -> Iterator[str]:
    """Yields the UI's address. The server's database and log are as private as the warehouse."""
    _require_password(host)
    _require_free(host, port)
    local_host = "127.0.0.1" if host == EVERY_ADDRESS else host
    address = f"http://{local_host}:{port}"
    seen_as = f"http://{socket.gethostname()}:{port}" if host == EVERY_ADDRESS else address
    home = folders[0].private("prefect")
    os.environ.update(
        {
            UI_DIRECTORY: str(home / "ui"),
            REPORTS_ADDRESS: os.environ.get("PREFECT_UI_URL", seen_as).rstrip("/"),
        },
        PREFECT_HOME=str(home),
        PREFECT_API_URL=f"{address}/api",
        PREFECT_SERVER_UI_API_URL="/api",
        # By default any web page that the user visits could call the API.
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=address,
        PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED="true",
        no_proxy=",".join(filter(None, [os.environ.get("no_proxy"), local_host])),
    )
    arguments = [host, str(port), *(str(folder.study_file) for folder in folders)]
    log = folders[0].private("logs") / "prefect.log"
    with log.open("w") as output:
        # In its own session Ctrl-C misses it, so it can still record the runs that are stopped.
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.api", *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        if not _comes_up(server, local_host, port):
            raise ReindicateError(f"Prefect's server did not start; see {log}")
        yield address
    finally:
        _stop(server)


def _require_password(host: str) -> None:
    """Only a server that can tell its owner from every other caller goes without."""
    login = os.environ.pop(AUTHENTICATION, "")
    user, _, password = login.partition(":")
    if (login or not _is_loopback(host)) and not (user and password):
        raise ReindicateError(
            f"--host {host} lets others start runs; set {AUTHENTICATION} to user:password"
        )
    if not (login or can_identify_callers()):
        login = f"reindicate:{secrets.token_urlsafe(18)}"
        print(f"Until this server stops, log in with {login}", flush=True)
    if login:
        os.environ.update({AUTHENTICATION: login, "PREFECT_API_AUTH_STRING": login})


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise ReindicateError(
            f"cannot listen on {host}:{port} ({error}); choose another --host or --port, "
            "or set PREFECT_API_URL to join a server that is running"
        ) from None


def _comes_up(server: subprocess.Popen[bytes], host: str, port: int) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                return True
        time.sleep(0.1)
    return False


def _stop(server: subprocess.Popen[bytes]) -> None:
    try:
        server.communicate(timeout=STOP_SECONDS)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        server.kill()
        server.wait()
