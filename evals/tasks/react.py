"""Book a trip in a React form of MUI, react-select, react-datepicker and IMask widgets."""

from dataclasses import dataclass

from evals.apps.forms import FormsApp
from evals.tasks.driver import Driver

COMMIT_PATTERN = "POST /api/react"


@dataclass(frozen=True)
class Values:
    name: str
    city: str = "Lisbon"
    date: str = "2027-03-14"


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.fill("textbox", "Name", values.name)
    await driver.fill("textbox", "Phone", "5551234567")
    await driver.fill("combobox", "Destination", values.city[:3])
    await driver.click("option", values.city)
    await driver.click("combobox", "Cabin")
    await driver.click("option", "Business")
    await driver.click("combobox", "Extras")
    await driver.click("option", "Meal")
    await driver.fill("textbox", "Departure", values.date)
    await driver.perform_action("press", "textbox", "Departure", "Escape")
    await driver.fill("radio", "Window", True)
    await driver.fill("slider", "Bags", 2)
    await driver.click("checkbox", "Travel insurance")
    await driver.fill("switch", "Text me updates", True)
    await driver.fill("textbox", "Notes", "Late check-in.\nNo nuts.")
    await driver.click("button", "Review")
    await driver.click("button", "Book", is_commit=True)


def is_stored(app: FormsApp, values: Values) -> bool:
    booking = {"name": values.name, "phone": "(555) 123-4567", "destination": values.city, "cabin": "Business"}
    choices = {"extras": ["Meal"], "departure": values.date, "seat": "Window", "bags": 2}
    other_fields = {"insurance": True, "updates": True, "notes": "Late check-in.\nNo nuts."}
    return app.read_submissions("react").count({**booking, **choices, **other_fields}) == 1
