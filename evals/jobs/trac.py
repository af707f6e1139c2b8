"""Jobs in Trac, whose forms post an automatic preview as the user types."""

from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path
from tests.kit import Agent

INSERT_TICKET = """insert into ticket
    (type, time, changetime, component, priority, reporter, status, summary, description)
    values ('defect', 1700000000000000, 1700000000000000, 'component1', 'major', 'ann', 'new', ?, ?)"""


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    """There is no sign-in. The button for a page's first attachment has another label, so the page gets one."""
    app.execute_sql("insert into attachment values ('wiki', 'WikiStart', 'logo.txt', 1, 0, 'Logo', 'ann')")


def read_records(app: SqliteApp) -> Records:
    return (
        format_records("ticket", app.execute_sql("select summary, description, priority, status from ticket"))
        | format_records("attachment", app.execute_sql("select filename, description from attachment"))
        | format_records("component", app.execute_sql("select name from component"))
    )


def _seed_tickets(app: SqliteApp, values: Values) -> None:
    for summary in (values["summary"], f"{values['summary']} again"):
        app.execute_sql(INSERT_TICKET, summary, f"Seen by {values['word']}")


def _seed_components(app: SqliteApp, values: Values) -> None:
    for name in (values["component"], f"{values['component']} beta"):
        app.execute_sql("insert into component (name) values (?)", name)


OPEN_TICKET = [open_path("/report/1"), click("link", "{summary}")]
JOBS = [
    Job(
        "create-ticket",
        "create",
        [
            open_path("/newticket"),
            fill("textbox", "Summary:", "{summary}"),
            fill("textbox", "Description:.*", "{text}"),
            fill("combobox", "Priority:", "{priority}"),
            click("button", "Create ticket"),
        ],
        {"summary": "{word} crashes", "text": "Ask {word}.", "priority": ["minor", "critical", "blocker"]},
        ["ticket|{summary}|{text}|{priority}|new"],
    ),
    Job(
        "resolve-ticket",
        "edit",
        [
            *OPEN_TICKET,
            click("link|button", "Modify Ticket"),
            click("radio", "resolve"),
            click("button", "Submit changes"),
        ],
        {"summary": "{word} hangs"},
        ["ticket|{summary}|Seen by {word}|major|closed"],
        ["ticket|{summary}|Seen by {word}|major|new"],
        seed_data=_seed_tickets,
    ),
    Job(
        "remove-component",
        "delete",
        [
            open_path("/admin/ticket/components"),
            fill("checkbox", ".*", "true", row="{component}"),
            click("button", "Remove selected items"),
        ],
        {"component": "{word}"},
        removed=["component|{component}"],
        seed_data=_seed_components,
    ),
    Job(
        "attach-file",
        "upload",
        [
            open_path("/wiki/WikiStart"),
            click("button", "Attach another file"),
            TaskAction("upload", "button", "File.*", "{file}"),
            fill("textbox", "Description.*", "{text}"),
            click("button", "Add attachment"),
        ],
        {"file": "{word}.txt", "text": "Counted by {word}"},
        ["attachment|{file_name}|{text}"],
    ),
    Job(
        "export-ticket",
        "download",
        [*OPEN_TICKET, click("link", "Comma-delimited Text")],
        {"summary": "{word} leaks"},
        expected_text="Seen by {word}",
        seed_data=_seed_tickets,
    ),
]
