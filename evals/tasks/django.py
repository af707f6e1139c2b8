"""Add a group with one permission in the Django admin."""

from dataclasses import dataclass

from evals.apps.django import PASSWORD, USERNAME, Django
from evals.tasks.driver import Driver

COMMIT_PATTERN = "POST /admin/auth/group/add/"


@dataclass(frozen=True)
class Values:
    name: str
    verb: str = "view"
    """The verb of the permission on users: add, change, delete or view."""


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    if (await driver.open_url(entry_url)).find_lines("button", "Log in"):
        await driver.fill("textbox", "Username:", USERNAME)
        await driver.fill("textbox", "Password:", PASSWORD)
        await driver.click("button", "Log in")
    await driver.click("link", "Groups")
    await driver.click("link", "(?i)Add group")
    await driver.fill("textbox", "Name:", values.name)
    await driver.fill("textbox", ".*filter down the list of available.*", f"Can {values.verb} user")
    await driver.click("link|button", "Choose all.*")
    await driver.click("button", "(?i)Save", is_commit=True)


def is_stored(app: Django, values: Values) -> bool:
    return app.read_groups().get(values.name) == {f"{values.verb}_user"}
