"""Jobs in the Django admin."""

from dataclasses import replace

from evals.apps.django import Django
from evals.drift import django as drift
from evals.drift.task import Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, press, read
from tests.kit import Agent

INSERT_USER = """insert into auth_user
    (username, first_name, last_name, email, is_staff, is_active, is_superuser, password, date_joined)
    values (?, ?, 'Unset', '', 0, 1, 0, '!', '2024-03-05 09:30:00')"""


async def prepare_app(agent: Agent, app: Django) -> None:
    await drift.sign_in(agent, app.url)


def read_records(app: Django) -> Records:
    groups = ((name, *sorted(permissions)) for name, permissions in app.read_groups().items())
    users = app.execute_sql("select username, first_name, last_name, is_active, is_staff from auth_user")
    return format_records("group", groups) | format_records("user", users)


def _seed_groups(app: Django, values: Values) -> None:
    for name in (values["group"], f"{values['group']} archive"):
        app.execute_sql("insert into auth_group (name) values (?)", name)


def _seed_users(app: Django, values: Values) -> None:
    app.execute_sql(INSERT_USER, values["user"], values["word"])
    app.execute_sql(INSERT_USER, f"{values['user']}.old", "Former")


ADD_GROUP, RENAME_GROUP, DELETE_GROUP = (task.actions for task in drift.TASKS)
SEARCH_USER = [open_path("/admin/auth/user/"), fill("textbox", "Search", "{user}"), press("Enter")]
JOBS = [
    Job(
        "add-group",
        "create",
        [*ADD_GROUP[:3], replace(ADD_GROUP[3], value="change {model}"), *ADD_GROUP[4:]],
        {"name": "{word} team", "model": ["session", "permission"]},
        ["group|{name}|change_{model}"],
    ),
    Job(
        "rename-group",
        "edit",
        RENAME_GROUP,
        {"group": "{word}", "name": "{word} crew"},
        ["group|{name}"],
        ["group|{group}"],
        seed_data=_seed_groups,
    ),
    Job("delete-group", "delete", DELETE_GROUP, {"group": "{word}"}, removed=["group|{group}"], seed_data=_seed_groups),
    Job(
        "set-last-name",
        "edit",
        [*SEARCH_USER, click("link", "{user}"), fill("textbox", "Last name:", "{last_name}"), drift.SAVE],
        {"user": "{word}", "last_name": "{word}"},
        ["user|{user}|{word}|{last_name}|1|0"],
        ["user|{user}|{word}|Unset|1|0"],
        seed_data=_seed_users,
    ),
    Job(
        "read-first-name",
        "read",
        [*SEARCH_USER, click("link", "{user}"), read("textbox", "First name:")],
        {"user": "{word}"},
        expected_text="{word}",
        seed_data=_seed_users,
    ),
]
