"""The actions of a scripted agent in the Django admin. Like a careless model, it never reads a verdict."""

from collections.abc import Awaitable, Callable

from evals.apps.django import Django
from tests.kit import Agent

PERMISSION = "Authentication and Authorization | user | Can view user"


class AdminClient:
    def __init__(self, agent: Agent, app: Django) -> None:
        self.agent = agent
        self.app = app
        self.calls: list[tuple[str, ...]] = []
        """Each call as a click-sequence assertion sees it."""

    async def open_path(self, path: str) -> None:
        self.calls.append(("navigate", path))
        await self.agent.open_url(self.app.entry_url + path)

    async def click(self, role: str, name: str) -> None:
        self.calls.append(("click", role, name))
        await self.agent.click(await self._find_ref(role, name))

    async def fill(self, role: str, name: str, value: str) -> None:
        self.calls.append(("fill", name, value))
        await self.agent.fill({await self._find_ref(role, name): value})

    async def perform_action(self, action: str, role: str, name: str, value: str | None = None) -> None:
        self.calls.append((action, role, name))
        await self.agent.act(action, await self._find_ref(role, name), value)

    async def _find_ref(self, role: str, name: str) -> str:
        """Return the ref of the first element called `name`, or else of the first whose name starts with it."""
        page = await self.agent.take_snapshot()
        lines = page.find_lines(role, name) or [line for line in page.find_lines(role) if line.name.startswith(name)]
        if not lines:
            raise LookupError(f"No {role} {name!r} in:\n{page.text}")
        return str(lines[0].ref)


AdminAction = Callable[[AdminClient], Awaitable[None]]


def open_path(path: str) -> AdminAction:
    return lambda admin: admin.open_path(path)


def click_link(name: str) -> AdminAction:
    return lambda admin: admin.click("link", name)


def click_button(name: str) -> AdminAction:
    return lambda admin: admin.click("button", name)


def fill_field(role: str, name: str, value: str) -> AdminAction:
    return lambda admin: admin.fill(role, name, value)


def perform_action(action: str, role: str, name: str, value: str | None = None) -> AdminAction:
    return lambda admin: admin.perform_action(action, role, name, value)


def fill_name(name: str) -> AdminAction:
    return fill_field("textbox", "Name:", name)


def search_for(text: str) -> list[AdminAction]:
    return [fill_field("textbox", "Search", text), click_button("Search")]


def sign_in(app: Django) -> list[AdminAction]:
    fields = [fill_field("textbox", "Username:", app.username), fill_field("textbox", "Password:", app.password)]
    return [open_path(""), *fields, click_button("Log in")]
