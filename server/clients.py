"""Identifies HTTP clients, so that each has its own browser and runs.

A legacy client has a session id. A 2026-07-28 client is stateless, and is identified by `?client=NAME` in its URL, or
else by a cookie. Clients that return no cookie can be distinguished only by their user agent.
"""

import secrets
import time
from collections.abc import Callable

from starlette.requests import Request

from surefoot.core.errors import SurefootError
from surefoot.tools.session import Session

COOKIE_NAME = "surefoot-client"
MAX_CLIENT_COUNT = 20
IDLE_TIMEOUT = 4 * 3600
_SESSION_METHODS = ("tools/call", "resources/read", "prompts/list", "prompts/get")


class ClientRegistry:
    def __init__(self, create_session: Callable[[], Session]) -> None:
        self._create_session = create_session
        self._sessions: dict[str, tuple[Session, float]] = {}
        """Each client's session and the monotonic time of its last use, by client key."""
        self._unreturned_keys: dict[str, str] = {}
        """By user agent, the key that was sent as a cookie and has not been returned."""

    def identify_client(self, request: Request) -> tuple[str, bool]:
        """Return the client's key, and whether the response must set it as a cookie."""
        if key := request.headers.get("mcp-session-id"):
            return key, False
        if name := request.query_params.get("client"):
            return f"named {name}", False
        user_agent = request.headers.get("user-agent", "")
        if key := request.cookies.get(COOKIE_NAME):
            if self._unreturned_keys.get(user_agent) == key:
                del self._unreturned_keys[user_agent]
            return key, False
        new_key = secrets.token_hex(16)
        needs_session = request.headers.get("mcp-method") in _SESSION_METHODS
        return self._unreturned_keys.setdefault(user_agent, new_key) if needs_session else new_key, True

    def get_session(self, key: str) -> Session:
        if key not in self._sessions and len(self._sessions) >= MAX_CLIENT_COUNT:
            raise SurefootError(
                f"This server has the maximum of {MAX_CLIENT_COUNT} clients. Close one, or start another server."
            )
        session = self._sessions[key][0] if key in self._sessions else self._create_session()
        self._sessions[key] = (session, time.monotonic())
        return session

    async def close_session(self, key: str) -> None:
        if entry := self._sessions.pop(key, None):
            await entry[0].close()

    async def close_idle_sessions(self) -> None:
        for key in [
            key for key, (_, last_use_time) in self._sessions.items() if last_use_time < time.monotonic() - IDLE_TIMEOUT
        ]:
            await self.close_session(key)
