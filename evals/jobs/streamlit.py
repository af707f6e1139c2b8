"""Jobs in a Streamlit app, which submits over a socket."""

from evals.apps.streamlit import Streamlit
from evals.drift import streamlit as drift
from evals.drift.task import TaskAction
from evals.jobs.job import Job, Records, format_records
from tests.kit import Agent


async def prepare_app(agent: Agent, app: Streamlit) -> None:
    """There is no sign-in."""


def read_records(app: Streamlit) -> Records:
    """A submission that arrives twice gets a second record."""
    rows = [tuple(submission.values()) for submission in app.read_submissions()]
    return format_records("form", ((*row, rows[:index].count(row)) for index, row in enumerate(rows)))


TICKET, ORDER, CLAIM = (task.actions for task in drift.TASKS)
UPLOAD = TaskAction("upload", CLAIM[3].role, CLAIM[3].name, "{file}")
JOBS = [
    Job(
        "file-ticket",
        "create",
        TICKET,
        {"title": "{word} jams", "priority": ["High", "Medium"]},
        ["form|ticket|{title}||{priority}|True|0"],
    ),
    Job(
        "order-supplies",
        "create",
        ORDER,
        {"recipient": "{word}", "item": ["Pens", "Toner", "Staples"], "quantity": ["12", "7", "45", "30"]},
        ["form|order|{recipient}|{item}|{quantity}|False|0"],
    ),
    Job(
        "claim-expense",
        "upload",
        [*CLAIM[:3], UPLOAD, CLAIM[4]],
        {"purpose": "{word} trip", "file": "{word}.txt"},
        ["form|expense|{purpose}|0.0|{file_name}|item,count\n{word},{number}\n|0"],
    ),
]
