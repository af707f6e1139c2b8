"""sqlite-web: a table whose rows have the same links, with an arrow for the next page."""

from collections.abc import Mapping

from evals.apps.sqlite import SqliteApp
from evals.drift.task import Values
from evals.jobs.job import click, fill, open_path
from evals.jobs.sqlite_web import CONTENT
from evals.programs.apps.django import ADD_GROUP
from evals.programs.cases import Extract, ExtractionCase, LoopCase, UpsertCase, find_element


def _seed_stock(app: SqliteApp, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("delete from stock")
    for name, is_selected in flags.items():
        app.execute_sql("insert into stock (item, count) values (?, ?)", name, 4 if is_selected else 250)


def _read_stock(app: SqliteApp, values: Values) -> list[dict[str, str]]:
    return [{"item": item, "count": str(count)} for item, count in app.execute_sql("select item, count from stock")]


EDIT, DELETE = (click("link", name, row="| {name} |") for name in ("Edit", "Delete"))
FILL_COUNT = fill("textbox|spinbutton", "count.*", "{number}")
SET_COUNT = [fill("checkbox", ".*", "true", index=-1), FILL_COUNT, click("button", "Update")]
TABLE = Extract(find_element("table"))
NEXT = find_element("link", "›")
CASES = [
    ExtractionCase(
        name="stock",
        actions=[CONTENT, Extract(EDIT, {"item": "{name}", "count": "4"}, NEXT)],
        seed_data=_seed_stock,
        record_count=130,
        read_expected_records=_read_stock,
        failing_request="page=3",
    ),
    LoopCase(
        name="restock",
        actions=[CONTENT, Extract(TABLE.anchor, next=NEXT), CONTENT, EDIT, *SET_COUNT],
        parameters=["number"],
        seed_data=_seed_stock,
        record_count=110,
        stride=25,
        where=["count < 10"],
        added=["stock|{name}|{number}"],
        removed=["stock|{name}|4"],
    ),
    LoopCase(
        name="delete-rows",
        actions=[CONTENT, TABLE, DELETE, click("button", "Delete")],
        seed_data=_seed_stock,
        where=["count <= 4"],
        removed=["stock|{name}|4"],
    ),
    LoopCase(
        name="copy-to-django",
        actions=[CONTENT, TABLE],
        target_app="django",
        target_actions=ADD_GROUP,
        seed_data=_seed_stock,
        where=["count < 10"],
        added=["group|{name}"],
    ),
    UpsertCase(
        name="upsert-row",
        actions=[CONTENT, EDIT, *SET_COUNT],
        creation_actions=[
            open_path("/stock/insert/"),
            fill("textbox", "item.*", "{name}"),
            FILL_COUNT,
            click("button", "Insert"),
        ],
        seed_data=_seed_stock,
        parameters=["name", "number"],
        original="stock|{name}|4",
        updated="stock|{name}|{number}",
        created="stock|{name}|{number}",
    ),
]
