"""The Django admin: tables with a pager that has only numbers."""

from collections.abc import Mapping

from evals.apps.django import Django
from evals.drift.django import SAVE
from evals.drift.task import Values
from evals.jobs.django import INSERT_USER
from evals.jobs.job import click, fill, open_path, press
from evals.programs.cases import Extract, ExtractionCase, LoopCase, UpsertCase, find_element


def _seed_users(app: Django, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("delete from auth_user where not is_superuser")
    for name, is_selected in flags.items():
        app.execute_sql(INSERT_USER, name, "Guest" if is_selected else "Member")


def _seed_groups(app: Django, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("delete from auth_group")
    for name, is_selected in flags.items():
        app.execute_sql("insert into auth_group (name) values (?)", f"{name} {'old' if is_selected else 'team'}")


def _read_users(app: Django, values: Values) -> list[dict[str, str]]:
    rows = app.execute_sql("select username, email, first_name, last_name, is_staff from auth_user order by username")
    headings = ("Username", "Email address", "First name", "Last name", "Staff status")
    return [dict(zip(headings, (*(text or "-" for text in row[:4]), str(bool(row[4]))), strict=True)) for row in rows]


def _read_groups(app: Django, values: Values) -> list[dict[str, str]]:
    return [{"Group": name} for name in sorted(app.read_groups())]


USERS, GROUPS = open_path("/admin/auth/user/"), open_path("/admin/auth/group/")
TABLE = find_element("table", "")
PAGED_TABLE = Extract(TABLE, next=find_element("link", "2", search_text="2", index=-1))
SET_LAST_NAME = [click("link", "{name}"), fill("textbox", "Last name:", "{word}"), SAVE]
ADD_GROUP = [open_path("/admin/auth/group/add/"), fill("textbox", "Name:", "{name}"), SAVE]
CASES = [
    ExtractionCase(
        name="users",
        actions=[USERS, PAGED_TABLE],
        seed_data=_seed_users,
        record_count=230,
        read_expected_records=_read_users,
        failing_request="p=3",
    ),
    ExtractionCase(
        name="groups", actions=[GROUPS, Extract(TABLE)], seed_data=_seed_groups, read_expected_records=_read_groups
    ),
    LoopCase(
        name="name-guests",
        actions=[USERS, PAGED_TABLE, USERS, fill("textbox", "Search", "{name}"), press("Enter"), *SET_LAST_NAME],
        seed_data=_seed_users,
        record_count=120,
        stride=30,
        parameters=["word"],
        where=["First name = Guest"],
        added=["user|{name}|Guest|{word}|1|0"],
        removed=["user|{name}|Guest|Unset|1|0"],
    ),
    LoopCase(
        name="delete-groups",
        actions=[
            GROUPS,
            Extract(TABLE),
            click("link", "{name} old"),
            click("link", "Delete"),
            click("button", "Yes.*"),
        ],
        seed_data=_seed_groups,
        where=["Group contains old"],
        removed=["group|{name} old"],
    ),
    LoopCase(name="add-groups", actions=ADD_GROUP, seed_data=_seed_groups, parameters=["name"], added=["group|{name}"]),
    UpsertCase(
        name="upsert-group",
        actions=[GROUPS, click("link", "{name} old"), fill("textbox", "Name:", "{name} {word}"), SAVE],
        creation_actions=[ADD_GROUP[0], fill("textbox", "Name:", "{name} {word}"), SAVE],
        seed_data=_seed_groups,
        original="group|{name} old",
        updated="group|{name} {word}",
        created="group|{name} {word}",
    ),
]
