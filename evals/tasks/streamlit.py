"""File a ticket in a Streamlit form."""

from dataclasses import dataclass

from evals.apps.streamlit import Streamlit
from evals.tasks.driver import Driver

COMMIT_PATTERN = "WS /_stcore/stream"


@dataclass(frozen=True)
class Values:
    name: str
    details: str = "It jams on every second page."
    priority: str = "High"
    notify: bool = True


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.fill("textbox", "Title", values.name)
    await driver.fill("textbox", "Details", values.details)
    await driver.click("combobox", ".*Priority")
    await driver.click("option", values.priority)
    await driver.fill("checkbox", "Notify me", values.notify)
    await driver.click("button", "Submit ticket", is_commit=True)


def is_stored(app: Streamlit, values: Values) -> bool:
    ticket = {"title": values.name, "details": values.details, "priority": values.priority, "notify": values.notify}
    return app.read_submissions().count({"task": "ticket", **ticket}) == 1
