"""Jobs in I Hate Money, whose pages are full of amounts."""

import hashlib

from evals.apps.django import PASSWORD
from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions
from tests.kit import Agent

INSERT_PROJECT = """insert into project (id, name, password, contact_email, default_currency)
    values ('flat', 'Flat', ?, 'flat@example.test', 'XXX')"""
INSERT_BILL = """insert into bill (payer_id, amount, date, creation_date, what, external_link, original_currency,
    converted_amount, bill_type) values (1, ?1, '2026-03-05', '2026-03-05', ?2, '', 'XXX', ?1, 'EXPENSE')"""


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    digest = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), b"salt", 1000).hex()
    app.execute_sql(INSERT_PROJECT, f"pbkdf2:sha256:1000$salt${digest}")
    account = [fill("textbox", "Project identifier", "flat"), fill("textbox", "Private code", PASSWORD)]
    await perform_actions(agent, app.url, open_path("/authenticate"), *account, click("button", "Get in|submit"))
    for name in ("Ingrid", "Mateo", "Yusuf"):
        app.execute_sql("insert into person (project_id, name, weight, activated) values ('flat', ?, 1, 1)", name)


def read_records(app: SqliteApp) -> Records:
    bills = app.execute_sql("select what, amount, name from bill join person on person.id = payer_id")
    return format_records("bill", bills) | format_records("person", app.execute_sql("select name from person"))


def _seed_bills(app: SqliteApp, values: Values) -> None:
    for title in (values["bill"], f"{values['bill']} deposit"):
        app.execute_sql(INSERT_BILL, values["number"], title)
        app.execute_sql("insert into billowers (bill_id, person_id) select max(id), 2 from bill")


HOME = open_path("/flat/")
SEEDED = "bill|{bill}|{number}.0|Ingrid"
JOBS = [
    Job(
        "add-bill",
        "create",
        [
            HOME,
            click("link|button|clickable", "Add a new bill"),
            fill("textbox", "What\\?", "{title}"),
            fill("combobox", "Who paid.*", "{payer}"),
            fill("textbox", "How much\\?", "{amount}"),
            click("button", "[Ss]ubmit"),
        ],
        {"title": "{word} groceries", "payer": ["Mateo", "Yusuf", "Ingrid"], "amount": "{number}.5"},
        ["bill|{title}|{amount}|{payer}"],
    ),
    Job(
        "add-person",
        "create",
        [HOME, fill("textbox", ".*Add participant.*", "{name}"), click("button", "Add")],
        {"name": "{word}"},
        ["person|{name}"],
    ),
    Job(
        "rename-bill",
        "edit",
        [
            HOME,
            click("link", "edit", row="| {bill} |"),
            fill("textbox", "What\\?", "{title}"),
            click("button", "[Ss]ubmit"),
        ],
        {"bill": "{word}", "title": "{word} rent"},
        ["bill|{title}|{number}.0|Ingrid"],
        [SEEDED],
        seed_data=_seed_bills,
    ),
    Job(
        "delete-bill",
        "delete",
        [HOME, click("button", "delete", row="| {bill} |"), click("button", ".*[Ss]ure.*")],
        {"bill": "{word}"},
        removed=[SEEDED],
        seed_data=_seed_bills,
    ),
    Job(
        "export-bills",
        "download",
        [open_path("/flat/edit"), click("link", "CSV")],
        {},
        expected_text="{word}",
        seed_data=lambda app, values: _seed_bills(app, {**values, "bill": values["word"]}),
    ),
]
