"""Serve each run's own report and map at /reports/, to whoever may use Prefect's UI."""

import base64
import re
import secrets
from collections.abc import Sequence

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reindicate.study import StudyFolder

PAGE = re.compile(r"/reports/([\w-]+/\w+\.html)", re.ASCII)


def serving_reports(app: ASGIApp, folders: Sequence[StudyFolder], password: str | None) -> ASGIApp:
    """A link cannot carry the password, so a browser that has logged in is given a cookie."""
    authorization = b"Basic " + base64.b64encode((password or "").encode())
    token = secrets.token_urlsafe()

    async def serving(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        request = Request(scope)
        # Browsers share cookies between the ports of one host.
        cookie = f"reindicate-{scope['server'][1]}"
        has_password = _matches(request.headers.get("authorization"), authorization)
        has_cookie = _matches(request.cookies.get(cookie), token.encode())

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                value = f"{cookie}={token}; Path=/reports; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", value)
            await send(message)

        if not (page := PAGE.fullmatch(scope["path"])):
            await app(scope, receive, send_with_cookie if password and has_password else send)
        elif has_password or has_cookie or not password:
            await _page(folders, page[1])(scope, receive, send)
        else:
            challenge = {"WWW-Authenticate": 'Basic realm="reindicate", charset="UTF-8"'}
            await PlainTextResponse("Log in first.", 401, challenge)(scope, receive, send)

    return serving


def _matches(given: str | None, expected: bytes) -> bool:
    return secrets.compare_digest((given or "").encode(), expected)


def _page(folders: Sequence[StudyFolder], name: str) -> Response:
    for folder in folders:
        if (path := folder.private("reports") / name).is_file():
            return FileResponse(path)
    return PlainTextResponse("This page is gone; `reindicate report --run` writes it again.", 404)
