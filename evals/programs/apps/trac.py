"""Trac: reports with a total, and forms that post a preview as the user types."""

from collections.abc import Mapping

from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import click, fill, open_path
from evals.jobs.trac import INSERT_TICKET
from evals.programs.cases import Extract, ExtractionCase, LoopCase, UpsertCase, find_element


def _seed_tickets(app: SqliteApp, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("update ticket set status = 'closed'")
    for name, is_selected in flags.items():
        app.execute_sql(INSERT_TICKET, name, "Seen twice")
        app.execute_sql("update ticket set type = ? where summary = ?", "task" if is_selected else "defect", name)


def _read_tickets(app: SqliteApp, values: Values) -> list[dict[str, str]]:
    rows = app.execute_sql("select id, summary, type, priority, component from ticket where status = 'new' order by id")
    return [
        {"Ticket": f"#{number}", "Summary": summary, "Owner": "", "Type": kind}
        | {"Priority": priority, "Milestone": "", "Component": component}
        for number, summary, kind, priority, component in rows
    ]


def _read_summaries(app: SqliteApp, values: Values) -> list[dict[str, str]]:
    rows = app.execute_sql("select summary, type from ticket where status = 'new' order by id")
    return [{"title": summary, "kind": kind} for summary, kind in rows]


def _read_milestones(app: SqliteApp, values: Values) -> list[dict[str, str]]:
    return [{"name": name} for (name,) in app.execute_sql("select name from milestone order by name")]


REPORT, NEXT = open_path("/report/1"), find_element("link", "→")
TICKET = click("link", "{name}")
TICKETS = Extract(TICKET)
MODIFY, SUBMIT = click("link|button", "Modify Ticket"), click("button", "Submit changes")
SET_PRIORITY = fill("combobox", "Priority:", "critical")
CASES = [
    ExtractionCase(
        name="query",
        actions=[
            open_path(
                "/query?status=new&order=id&col=id&col=summary&col=owner&col=type&col=priority&col=milestone&col=component"
            ),
            Extract(TICKET, next=NEXT),
        ],
        seed_data=_seed_tickets,
        record_count=130,
        read_expected_records=_read_tickets,
        failing_request="page=2",
    ),
    ExtractionCase(
        name="report",
        actions=[
            open_path("/report/1?max=20&sort=ticket&asc=1"),
            Extract(TICKET, {"title": "{name}", "kind": "task"}, NEXT),
        ],
        seed_data=_seed_tickets,
        record_count=50,
        read_expected_records=_read_summaries,
        failing_request="page=3",
    ),
    ExtractionCase(
        name="roadmap",
        actions=[open_path("/roadmap"), Extract(find_element("link", ".*milestone2"), {"name": "milestone2"})],
        read_expected_records=_read_milestones,
    ),
    ExtractionCase(
        name="milestones",
        actions=[
            open_path("/admin/ticket/milestones"),
            Extract(find_element("link", "milestone2"), {"name": "milestone2"}),
        ],
        read_expected_records=_read_milestones,
    ),
    LoopCase(
        name="resolve-tasks",
        actions=[REPORT, TICKETS, TICKET, MODIFY, click("radio", "resolve"), SUBMIT],
        seed_data=_seed_tickets,
        where=["Type = task"],
        added=["ticket|{name}|Seen twice|major|closed"],
        removed=["ticket|{name}|Seen twice|major|new"],
    ),
    LoopCase(
        name="raise-tasks",
        actions=[REPORT, TICKETS, TICKET, MODIFY, SET_PRIORITY, SUBMIT],
        seed_data=_seed_tickets,
        where=["Type != defect"],
        added=["ticket|{name}|Seen twice|critical|new"],
        removed=["ticket|{name}|Seen twice|major|new"],
    ),
    UpsertCase(
        name="upsert-ticket",
        actions=[REPORT, TICKET, MODIFY, fill("textbox", "Description:.*", "{word}"), SUBMIT],
        creation_actions=[
            *(open_path("/newticket"), fill("textbox", "Summary:", "{name}")),
            *(fill("textbox", "Description:.*", "{word}"), click("button", "Create ticket")),
        ],
        seed_data=_seed_tickets,
        original="ticket|{name}|Seen twice|major|new",
        updated="ticket|{name}|{word}|major|new",
        created="ticket|{name}|{word}|major|new",
    ),
]
