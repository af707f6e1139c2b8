"""Reads the body of a response of unknown length without withholding it from the page, since it may be a stream."""

import asyncio
import base64
from contextlib import suppress
from weakref import WeakSet

from playwright.async_api import Error as PlaywrightError

from surefoot.browser.playwright_internals import Session

MAX_BODY_BYTES = 1_000_000
STREAM_TIMEOUT_SECONDS = 3
retaining_sessions: WeakSet[Session] = WeakSet()
"""The sessions for which `retain_bodies` succeeded."""


async def retain_bodies(session: Session) -> None:
    """Make the network service keep a copy of recent response bodies, which outlives a navigation of the page."""
    limits = {"maxTotalBufferSize": 8 * MAX_BODY_BYTES, "maxResourceBufferSize": MAX_BODY_BYTES}
    with suppress(PlaywrightError):  # an older Chromium does not have the command
        await session.send("Network.configureDurableMessages", limits)
        retaining_sessions.add(session)


async def read_retained_body(session: Session, network_id: str) -> str | None:
    """Return the body of request `network_id`, or None if it is not complete within STREAM_TIMEOUT_SECONDS.

    This polls, because no event reports the end of a body that the page does not read or navigates away from.
    """
    retry_delay = 0.002
    with suppress(TimeoutError):
        async with asyncio.timeout(STREAM_TIMEOUT_SECONDS):
            while True:
                with suppress(PlaywrightError):
                    return decode_body(await session.send("Network.getResponseBody", {"requestId": network_id}))
                await asyncio.sleep(retry_delay)
                retry_delay = min(2 * retry_delay, 0.05)
    return None


def decode_body(reply: dict[str, str]) -> str:
    """Return the text in the `reply` of a CDP getResponseBody command."""
    if reply["base64Encoded"]:
        return base64.b64decode(reply["body"])[:MAX_BODY_BYTES].decode(errors="replace")
    return reply["body"][:MAX_BODY_BYTES]
