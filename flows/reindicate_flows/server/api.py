"""Prefect's API and UI with each run's report, as a child process that ends with its parent."""

import os
import signal
import sys
import threading
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import uvicorn
from prefect.server.api.server import create_app
from sqlalchemy import Engine, event
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from reindicate.study import StudyFolder
from reindicate_flows.server.hosting import AUTHENTICATION, UI_DIRECTORY
from reindicate_flows.server.owner_only import owner_only
from reindicate_flows.server.reports import serving_reports

UI_ADDITIONS = """
<script>
// A run's page reloads its artifacts and last log lines only when the window is shown again.
setInterval(() => /(flow-run|artifacts)[/]/.test(location.pathname)
  && dispatchEvent(new Event("visibilitychange")), 5000);
</script>
<style>
/* Artifacts get the page's whole width, so that plots are not shrunk. */
[data-testid=markdown-display] { max-width: none !important }
[class*="lg:flex-row"]:has([data-testid=markdown-display]) { flex-direction: column !important }
/* A deployment's name would be cut before it names its study. */
td a[href*="/deployment/"] .truncate { white-space: normal }
/* A form's closed tab would say that its type is None. */
[role=tabpanel] fieldset > p.text-subdued { display: none }
</style>
"""


def queueing_writes(app: ASGIApp) -> ASGIApp:
    """Make a request that starts a run, or edits a schedule, wait for SQLite's write lock.

    Prefect reads first and locks later. If anything is written in between, as is likely on a busy
    machine, it answers 503, and its UI does not try again.
    """
    locks_first = ContextVar("locks_first", default=False)

    @event.listens_for(Engine, "before_cursor_execute", retval=True, named=True)
    def begin(statement: str, parameters: Any, **_: Any) -> tuple[str, Any]:
        is_replaced = statement == "BEGIN DEFERRED" and locks_first.get()
        return "BEGIN IMMEDIATE" if is_replaced else statement, parameters

    async def queueing(scope: Scope, receive: Receive, send: Send) -> None:
        locks_first.set(scope.get("path", "").startswith("/api/deployments/"))
        await app(scope, receive, send)

    return queueing


def _adjust_ui() -> None:
    for index in Path(os.environ[UI_DIRECTORY]).rglob("index.html"):
        if UI_ADDITIONS not in (html := index.read_text(encoding="utf-8")):
            index.write_text(html.replace("</head>", f"{UI_ADDITIONS}</head>"), encoding="utf-8")


def _stop_with_parent() -> None:
    sys.stdin.read()
    os.kill(os.getpid(), signal.SIGTERM)


def main(host: str, port: str, *study_files: str) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    password = os.environ.get(AUTHENTICATION)
    folders = [StudyFolder.of(path) for path in study_files]
    app = serving_reports(queueing_writes(create_app()), folders, password)
    _adjust_ui()
    if not password:
        app = owner_only(TrustedHostMiddleware(app, [host, "localhost", "127.0.0.1"]))
    uvicorn.run(
        app,
        host=host,
        port=int(port),
        # Without a password the caller's address decides, so no header may stand in for it.
        proxy_headers=bool(password),
        log_level="warning",
        timeout_graceful_shutdown=3,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
