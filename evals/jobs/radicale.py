"""Jobs in Radicale. It keeps no session, so each job signs in, and a card shows its buttons only under the pointer."""

from evals.apps.django import PASSWORD
from evals.apps.radicale import USERNAME, Radicale
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path
from tests.kit import Agent

EVENT = """BEGIN:VCALENDAR
VERSION:2.0
PRODID:evals
BEGIN:VEVENT
UID:{word}
DTSTAMP:20270301T090000Z
DTSTART:20270317T090000Z
SUMMARY:{word} review
END:VEVENT
END:VCALENDAR
"""


async def prepare_app(agent: Agent, app: Radicale) -> None:
    app.add_calendar("Holidays", "Shared")


def read_records(app: Radicale) -> Records:
    return format_records("calendar", app.list_collections())


def _seed_calendars(app: Radicale, values: Values) -> None:
    app.add_calendar(f"{values['calendar']} archive", "Former")
    (app.add_calendar(values["calendar"], values["word"]) / "event.ics").write_text(EVENT.format(**values))


SIGN_IN = [
    open_path("/.web/"),
    fill("textbox", "Username", USERNAME),
    fill("textbox", "Password", PASSWORD),
    click("button", "Next"),
]
POINT_AT_CALENDAR = [*SIGN_IN, TaskAction("hover", "heading", "{calendar}")]
JOBS = [
    Job(
        "create-calendar",
        "create",
        [
            *SIGN_IN,
            click("link", "➕"),
            fill("textbox", "Title:", "{name}"),
            fill("textbox", "Description:", "{text}"),
            click("button", "Create"),
        ],
        {"name": "{word} plans", "text": "Kept by {word}"},
        ["calendar|{name}|{text}"],
    ),
    Job(
        "describe-calendar",
        "edit",
        [*POINT_AT_CALENDAR, click("link", "✏️"), fill("textbox", "Description:.*", "{text}"), click("button", "Save")],
        {"calendar": "{word}", "text": "Kept by {word}"},
        ["calendar|{calendar}|{text}"],
        ["calendar|{calendar}|{word}"],
        seed_data=_seed_calendars,
    ),
    Job(
        "delete-calendar",
        "delete",
        [*POINT_AT_CALENDAR, click("link", "❌"), fill("textbox", ".*", "DELETE"), click("button", "Delete")],
        {"calendar": "{word}"},
        removed=["calendar|{calendar}|{word}"],
        seed_data=_seed_calendars,
    ),
    Job(
        "download-calendar",
        "download",
        [*POINT_AT_CALENDAR, click("link", "🔗")],
        {"calendar": "{word}"},
        expected_text="{word} review",
        seed_data=_seed_calendars,
    ),
]
