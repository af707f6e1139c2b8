"""Surefoot: a browser that agents can trust.

This module declares the public Python API (see docs/python-api.md). Each name is imported on first use.
"""

lazy from surefoot.core.errors import SurefootError
lazy from surefoot.core.version import VERSION as __version__  # noqa: F401
lazy from surefoot.routines.events import Answer, Event, Pause, Result, events_of
lazy from surefoot.routines.runner import Runner
lazy from surefoot.session import Session, open_session

__all__ = ["Answer", "Event", "Pause", "Result", "Runner", "Session", "SurefootError", "events_of", "open_session"]
