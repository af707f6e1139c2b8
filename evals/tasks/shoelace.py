"""Add a member in a form of Shoelace web components."""

from dataclasses import dataclass

from evals.apps.forms import FormsApp
from evals.tasks.driver import Driver

COMMIT_PATTERN = "POST /api/shoelace"


@dataclass(frozen=True)
class Values:
    name: str
    team: str = "Sales"
    date: str = "2027-03-14"


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.fill("textbox", r"Name \*", values.name)
    await driver.fill("textbox", "Email", "member@example.com")
    await driver.fill("textbox", "Start date", values.date)
    await driver.click("combobox", "Team")
    await driver.click("option", values.team)
    await driver.fill("radio", "Editor", True)
    await driver.fill("slider", "Days a week", 3)
    await driver.click("checkbox", "Works remotely")
    await driver.fill("switch", "Welcome mail", True)
    await driver.click("button", "More")
    await driver.fill("textbox", "Notes", "Starts in the north office.")
    await driver.click("button", "Add member", is_commit=True)


def is_stored(app: FormsApp, values: Values) -> bool:
    member = {"name": values.name, "email": "member@example.com", "start": values.date, "team": values.team}
    other_fields = {
        "role": "Editor",
        "days": 3,
        "remote": True,
        "welcome": True,
        "notes": "Starts in the north office.",
    }
    return app.read_submissions("shoelace").count({**member, **other_fields}) == 1
