"""A test case: a page, an action, its expected verdict and the ground truth."""

import asyncio
import time
from dataclasses import dataclass, field

from tests.cases.actions import Action

UPLOAD_NAME = "notes.txt"
UPLOAD_TEXT = "uploaded notes"
AT_LEAST_ONE = range(1, 10**6)


@dataclass(frozen=True)
class Case:
    family: str
    name: str
    page: str  # served at /, with the helpers of tests/kit/page.js
    action: Action
    verdict: str | set[str]  # a set if several verdicts are correct
    expected_texts: tuple[str, ...] = ()  # substrings that the reply must contain

    setup_actions: tuple[Action, ...] = ()  # each must land
    after_lookup: str | Action | None = None  # a script or action to run between the target lookup and `action`
    pages: dict = field(default_factory=dict)  # path: HTML
    routes: dict = field(default_factory=dict)  # route: handler, as for Site.add_route
    is_slow: bool = False  # takes over five seconds by design

    hits: list[str] | None = None  # the exact arguments that the page's handlers pass to hit()
    postcondition: str | None = None  # a JavaScript expression that must be truthy
    check_path: str = "/"  # the page or frame in which `hits` and `postcondition` are evaluated
    request_counts: dict = field(default_factory=dict)  # route: expected request count, as a number or a range
    download_text: str | None = None  # the text of the downloaded file, for the driver to compare

    @property
    def id(self):
        return f"{self.family}: {self.name}"

    @property
    def verdicts(self):
        return {self.verdict} if isinstance(self.verdict, str) else self.verdict

    def serve(self, site):
        for path, page in self.pages.items():
            site.serve_page(page, path=path)
        for route, handler in self.routes.items():
            site.add_route(route, handler)
        return site.serve_page(self.page)

    async def find_discrepancies(self, site, timeout=3):
        """Return how the page and request log differ from the expected state, polling for up to `timeout` seconds."""
        site.release_held_requests()
        deadline = time.monotonic() + timeout
        while (discrepancies := await self._compare_once(site)) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        return discrepancies

    async def _compare_once(self, site):
        discrepancies = []
        if self.hits is not None and (hits := await site.evaluate("hits", self.check_path)) != self.hits:
            discrepancies.append(f"hits is {hits}, expected {self.hits}")
        if self.postcondition and not await site.evaluate(f"Boolean({self.postcondition})", self.check_path):
            discrepancies.append(f"postcondition is false: {self.postcondition[:200]}")
        for route, expected_count in self.request_counts.items():
            count = len(site.get_requests(route))
            if count not in (expected_count if isinstance(expected_count, range) else [expected_count]):
                discrepancies.append(f"request count for {route} is {count}, expected {expected_count}")
        return discrepancies
