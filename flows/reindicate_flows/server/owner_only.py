"""Let only the study's owner and root use a server that has no password.

Whoever can call Prefect's API can run code as the owner, and so read the warehouse.
"""

import os
import platform
import socket
import sys
from pathlib import Path

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

SOCKET_TABLES = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
ESTABLISHED = "01"
ROOT = 0


def can_identify_callers() -> bool:
    """Only Linux lists each socket's user. Under WSL, every user of Windows arrives as root."""
    if "microsoft" in platform.release().lower():
        return False
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        user = _caller(client.getsockname(), server.getsockname())
    return user is not None and user == os.geteuid()


def owner_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = scope["type"] == "lifespan" or (
            scope["client"] and _caller(scope["client"], scope["server"]) in (os.geteuid(), ROOT)
        )
        refusal = PlainTextResponse("This server answers only the user who started it.", 403)
        await (app if is_allowed else refusal)(scope, receive, send)

    return guarded


def _caller(client: tuple[str, int], server: tuple[str, int]) -> int | None:
    """The user at the client's end. Linux lists a socket that its user has closed as root's."""
    theirs, ours = _as_listed(*client), _as_listed(*server)
    # A listing can skip a line while other sockets open and close.
    for table in SOCKET_TABLES * 3:
        for line in table.read_text().splitlines()[1:]:
            _, local, remote, state, _, _, _, user, *_ = line.split()
            if state == ESTABLISHED and local.endswith(theirs) and remote.endswith(ours):
                return int(user)
    return None


def _as_listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
