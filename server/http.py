"""Serves multiple clients over Streamable HTTP on loopback, authenticated by a bearer token."""

import secrets
import socket
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import uvicorn
from filelock import FileLock
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.server.app import Server
from surefoot.server.clients import COOKIE_NAME, IDLE_TIMEOUT, ClientRegistry
from surefoot.server.lifecycle import run_lifecycle
from surefoot.server.offered_routines import load_routine_tools
from surefoot.tools.session import Session

HOST = "127.0.0.1"
"""The SDK validates the Host and Origin headers automatically for this host."""


async def serve_http(settings: Settings, port: int, routine_names: Sequence[str] = ()) -> None:
    routine_tools = load_routine_tools(settings, routine_names)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise SurefootError(f"Port {port} cannot be bound ({error.strerror}). Pass another port to --http.") from None
    token, token_source = _load_or_create_token(settings)
    async with run_lifecycle(settings, routine_names) as create_session:
        clients = ClientRegistry(create_session)

        def get_session(context: Any) -> Session:
            return clients.get_session(context.request.scope["client_key"])

        server = Server(get_session, routine_tools)
        app = _wrap_with_authentication(
            server.streamable_http_app(host=HOST, session_idle_timeout=IDLE_TIMEOUT), token, clients
        )
        http_server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        http_server.capture_signals = nullcontext  # type: ignore[method-assign, assignment]  # see run_lifecycle
        print(
            f"Serving http://{HOST}:{listener.getsockname()[1]}/mcp with the token in {token_source}", file=sys.stderr
        )
        await http_server.serve([listener])


def _load_or_create_token(settings: Settings) -> tuple[str, str]:
    """Return the bearer token and its source: an environment variable or a file path."""
    if settings.token:
        return settings.token.get_secret_value(), "SUREFOOT_TOKEN"
    path = settings.ensure_directory() / "http-token"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.read_text().strip():
            write_atomically(path, secrets.token_urlsafe(32).encode())
    return path.read_text().strip(), str(path)


def _wrap_with_authentication(app: ASGIApp, token: str, clients: ClientRegistry) -> ASGIApp:
    """Return an ASGI app that checks `token`, and passes the client's key to `app` in the scope."""

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        request = Request(scope)
        scheme, _, request_token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(request_token.strip().encode(), token.encode()):
            response = PlainTextResponse(
                "Send the token as Authorization: Bearer.", 401, {"WWW-Authenticate": "Bearer"}
            )
            return await response(scope, receive, send)
        client_key, sets_cookie = clients.identify_client(request)

        async def send_response(message: Message) -> None:
            if message["type"] == "http.response.start":
                if sets_cookie:
                    MutableHeaders(scope=message).append(
                        "set-cookie", f"{COOKIE_NAME}={client_key}; HttpOnly; SameSite=Strict"
                    )
                if request.method == "DELETE" and message["status"] < 300:
                    await clients.close_session(client_key)
            await send(message)

        await app({**scope, "client_key": client_key}, receive, send_response)
        return await clients.close_idle_sessions()

    return handle_request
