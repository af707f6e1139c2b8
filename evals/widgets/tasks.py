"""The kinds of task. A library's page implements those that it has a widget for, under the same names."""

import re
from dataclasses import dataclass
from typing import Literal

from evals.widgets.libraries import get_source_path

type Value = str | list[str]


@dataclass(frozen=True)
class Task:
    name: str
    values: tuple[Value, Value, Value]
    """The first is set by hand, and the others are replayed. The page must post each as it is written here."""
    widget: str = ""
    """The page's widget, if that is not `name`."""
    method: Literal["fill", "click_option", "click_day", "cell", "absent"] = "fill"
    """With `absent`, the widget has no such value: no fill may land, and the page's state must stay empty."""
    column: str = ""


_COLOURS = ("Green", "Dark blue", "Blue")
_CITIES = ("York", "São Paulo", "Zürich")
_CITY_LISTS = (["York", "Oslo"], ["Zürich", "New York", "Paris"], ["Lima", "São Paulo"])
_ITEMS = ("Item 120", "Item 12", "Item 487")
_DATES = ("2027-03-17", "2028-11-04", "2025-02-28")
_TEXTS = ("Crème brûlée", "Ærøskøbing № 5", "naïve 東京")
_SCRIPTS = ("select (a + b) from t", 'if (x) {\n  say("hi");\n}', "[1, 2]\n  'three'")

TASKS = (
    Task("select", _COLOURS),
    Task("select_clicked", _COLOURS, "select", "click_option"),
    Task("preset", _COLOURS),
    Task("grouped", ("Oslo", "Lima", "York")),
    Task("search", _CITIES),
    Task("search_absent", ("Paulo", "Zür", "Atlantis"), "search", "absent"),
    Task("remote", _CITIES),
    Task("multiple", _CITY_LISTS),
    Task("checklist", (["Green", "Blue"], ["Red", "Dark blue"], ["Blue"])),
    Task("tags", (["urgent", "fragile"], ["cold chain"], ["bulk", "fragile", "late"])),
    Task("virtual", _ITEMS),
    Task("cascade", ("Europe / Norway / Oslo", "America / Peru / Lima", "Europe / England / York")),
    Task("tree", ("Oslo", "Lima", "York")),
    Task("suggest", ("York", "Timbuktu", "Zürich")),
    Task("date", _DATES),
    Task("date_clicked", _DATES, "date", "click_day"),
    Task("day_first", ("2027-03-04", "2027-12-01", "1998-07-09")),
    Task("calendar", _DATES),
    Task("inline_calendar", _DATES),
    Task("range", (["2027-03-17", "2027-04-02"], ["2026-12-30", "2027-01-05"], ["2028-02-01", "2028-02-29"])),
    Task("time", ("13:45", "09:05", "00:30")),
    Task("datetime", ("2027-03-17 13:45", "2028-11-04 09:05", "2025-02-28 23:30")),
    Task("pin", ("482913", "007150", "993311")),
    Task("rating", ("4", "2", "5")),
    Task("slider", ("35", "80", "5")),
    Task("number", ("12.5", "1400", "3")),
    Task("toggle", ("true", "false", "true")),
    Task("radios", _COLOURS),
    Task("segmented", _COLOURS),
    Task("text", _TEXTS),
    Task("rich_text", _TEXTS),
    Task("design_mode", _TEXTS),
    *(Task(name, _SCRIPTS) for name in ("ace", "codemirror", "monaco")),
    Task("cell_text", _TEXTS, "grid", "cell", "Note"),
    Task("cell_number", ("555", "12", "1400"), "grid", "cell", "Stock"),
    Task("cell_select", _COLOURS, "grid", "cell", "Colour"),
    Task("cell_date", _DATES, "grid", "cell", "Due"),
    Task("cell_virtual", ("555", "12", "1400"), "long_grid", "cell", "Stock"),
)
CELL_ROWS = {"grid": ("Washer", "Rivet", "Bolt"), "long_grid": ("Part 3", "Part 412", "Part 77")}
"""The row that each of a cell task's values goes in."""


def list_tasks(library: str) -> list[Task]:
    widget_names = re.findall(r"^  (\w+): ", get_source_path(library).read_text().partition("mountPage({")[2], re.M)
    return [task for task in TASKS if (task.widget or task.name) in widget_names]
