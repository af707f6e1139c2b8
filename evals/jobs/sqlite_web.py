"""Jobs in sqlite-web."""

from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, read
from tests.kit import Agent


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    """There is no sign-in."""


def read_records(app: SqliteApp) -> Records:
    return format_records("stock", app.execute_sql("select item, count from stock"))


def _seed_stock(app: SqliteApp, values: Values) -> None:
    for item, count in ((values["item"], values["number"]), (f"{values['item']}-spare", 1)):
        app.execute_sql("insert into stock (item, count) values (?, ?)", item, count)


CONTENT = open_path("/stock/content/")
SEEDED = "stock|{item}|{number}"
JOBS = [
    Job(
        "insert-row",
        "create",
        [
            open_path("/stock/insert/"),
            fill("textbox", "item.*", "{item}"),
            fill("textbox|spinbutton", "count.*", "{count}"),
            click("button", "Insert"),
        ],
        {"item": "{word}", "count": "1{number}"},
        ["stock|{item}|{count}"],
    ),
    Job(
        "update-row",
        "edit",
        [
            CONTENT,
            click("link", "Edit", row="| {item} |"),
            fill("checkbox", ".*", "true", index=-1),
            fill("textbox|spinbutton", "count.*", "{count}"),
            click("button", "Update"),
        ],
        {"item": "{word}", "count": "2{number}"},
        ["stock|{item}|{count}"],
        [SEEDED],
        seed_data=_seed_stock,
    ),
    Job(
        "delete-row",
        "delete",
        [CONTENT, click("link", "Delete", row="| {item} |"), click("button", "Delete")],
        {"item": "{word}"},
        removed=[SEEDED],
        seed_data=_seed_stock,
    ),
    Job(
        "import-rows",
        "upload",
        [
            open_path("/stock/import/"),
            TaskAction("upload", "button", ".*[Ff]ile.*", "{file}"),
            click("button", "Import.*"),
        ],
        {"file": "{word}.csv"},
        ["stock|{word}|{number}"],
    ),
    Job(
        "query-count",
        "read",
        [
            open_path("/stock/query/"),
            fill("textbox", ".*", "select count from stock where item = '{item}'", index=-1),
            click("button", "Execute"),
            read("table", ".*", index=-1),
        ],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=_seed_stock,
    ),
]
