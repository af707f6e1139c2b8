"""HTTP authentication for one navigation.

The credentials are not left in the URL, because a page that is loaded from such a URL cannot fetch a relative one.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.errors import PageGone
from surefoot.browser.tab import Tab
from surefoot.core.urls import get_origin


@asynccontextmanager
async def respond_to_challenges(tab: Tab, url: str, username: str, password: str) -> AsyncIterator[None]:
    """Respond to each document's first challenge from the origin of `url`. The browser caches accepted credentials."""
    challenged_request_ids: set[str] = set()

    def continue_request(event: dict[str, Any]) -> None:
        tab.notifier.start_task(session.send("Fetch.continueRequest", {"requestId": event["requestId"]}))

    def respond_to_challenge(event: dict[str, Any]) -> None:
        challenge, request_id = event["authChallenge"], event["requestId"]
        response = {"response": "ProvideCredentials", "username": username, "password": password}
        if challenge.get("source") == "Proxy" or get_origin(challenge["origin"]) != get_origin(url):
            response = {"response": "Default"}
        elif request_id in challenged_request_ids:
            response = {"response": "CancelAuth"}
        challenged_request_ids.add(request_id)
        parameters = {"requestId": request_id, "authChallengeResponse": response}
        tab.notifier.start_task(session.send("Fetch.continueWithAuth", parameters))

    try:
        session = await tab.page.context.new_cdp_session(tab.page)
        session.on("Fetch.requestPaused", continue_request)
        session.on("Fetch.authRequired", respond_to_challenge)
        await session.send("Fetch.enable", {"handleAuthRequests": True, "patterns": [{"resourceType": "Document"}]})
    except PlaywrightError:
        raise PageGone from None
    try:
        yield
    finally:
        with suppress(PlaywrightError):
            await session.send("Fetch.disable")
        tab.notifier.start_task(session.detach())
