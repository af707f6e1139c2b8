"""Why a browser call did not complete. Playwright's messages can contain typed text, so they are not passed on."""

from surefoot.core.errors import SurefootError


class PageInterrupted(SurefootError):
    """The page could not complete a call."""


class PageGone(PageInterrupted):
    def __init__(self) -> None:
        super().__init__("The page was unloaded or its tab was closed. Take a snapshot.")


class PageUnresponsive(PageInterrupted):
    def __init__(self) -> None:
        super().__init__("The page does not respond: it is busy or still loading. Wait, or navigate to leave it.")


class DialogOpen(PageInterrupted):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"A {kind} dialog is open.")
        self.kind = kind
        self.message = message
