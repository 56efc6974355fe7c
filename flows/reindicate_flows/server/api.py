"""Prefect's API and UI, as a child process that ends when its standard input does."""

import os
import signal
import sys
import threading

import uvicorn
from prefect.server.api.server import create_app
from starlette.middleware.trustedhost import TrustedHostMiddleware

from reindicate_flows.server.hosting import AUTHENTICATION
from reindicate_flows.server.owner_only import OwnerOnlyProtocol


def _stop_with_parent() -> None:
    sys.stdin.read()
    os.kill(os.getpid(), signal.SIGTERM)


def main(host: str, port: str, *allowed_hosts: str) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    app = TrustedHostMiddleware(create_app(), allowed_hosts)
    uvicorn.run(
        app,
        host=host,
        port=int(port),
        http="auto" if os.environ.get(AUTHENTICATION) else OwnerOnlyProtocol,
        log_level="warning",
        timeout_graceful_shutdown=3,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
