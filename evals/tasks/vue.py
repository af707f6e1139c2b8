"""Plan an event in a Vue form of Element Plus widgets."""

from dataclasses import dataclass

from evals.apps.forms import FormsApp
from evals.tasks.driver import Driver

COMMIT_PATTERN = "POST /api/vue"


@dataclass(frozen=True)
class Values:
    name: str
    city: str = "Madrid"
    date: str = "2027-03-14"


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.fill("textbox", r"\* Name", values.name)
    await driver.click("combobox", "City")
    await driver.click("option", values.city)
    await driver.fill("combobox", "Date", values.date)
    await driver.perform_action("press", "combobox", "Date", "Enter")
    await driver.fill("spinbutton", "Guests", 40)
    await driver.click("button", "increase number")
    await driver.click("radio", "Outdoor")
    await driver.fill("checkbox", "Catering", True)
    await driver.click("checkbox", "Parking")
    await driver.fill("switch", "Public", True)
    await driver.fill("slider", "Hours", 6)
    await driver.fill("textbox", "Notes", "Bring a tent.")
    await driver.click("button", "Create event", is_commit=True)


def is_stored(app: FormsApp, values: Values) -> bool:
    event = {"name": values.name, "city": values.city, "date": values.date, "guests": 41, "venue": "Outdoor"}
    other_fields = {"services": ["Catering", "Parking"], "public": True, "hours": 6, "notes": "Bring a tent."}
    return app.read_submissions("vue").count({**event, **other_fields}) == 1
