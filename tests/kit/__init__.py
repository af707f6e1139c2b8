"""Test infrastructure: a loopback site that serves pages, and an agent that calls the real server."""

from tests.kit.agent import LEGACY_PROTOCOL, MODERN_PROTOCOL, Agent, start_agent
from tests.kit.http import Request, build_download, build_html_response, build_redirect, build_status_response
from tests.kit.reply import Reply, SnapshotLine
from tests.kit.site import Site

__all__ = [
    "LEGACY_PROTOCOL",
    "MODERN_PROTOCOL",
    "Agent",
    "SnapshotLine",
    "Reply",
    "Request",
    "Site",
    "build_download",
    "build_html_response",
    "build_redirect",
    "start_agent",
    "build_status_response",
]
