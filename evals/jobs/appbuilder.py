"""Jobs in Flask-AppBuilder, whose search is a panel of added filters, and whose deletes ask in a modal dialog."""

import uuid

from evals.apps.appbuilder import USERNAME
from evals.apps.django import PASSWORD
from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction, Values
from evals.jobs import starlette_admin
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions, read
from evals.jobs.starlette_admin import SEEDED_PRODUCT, SUPPLIERS, seed_products
from tests.kit import Agent


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    await starlette_admin.prepare_app(agent, app)
    account = [fill("textbox", "User.*", USERNAME), fill("textbox", "Password.*", PASSWORD)]
    await perform_actions(agent, app.url, open_path("/login/"), *account, click("button", "Sign In"))


def read_records(app: SqliteApp) -> Records:
    manuals = [(title, file.partition("_sep_")[2]) for title, file in app.execute_sql("select title, file from manual")]
    return starlette_admin.read_records(app) | format_records("manual", manuals)


def _seed_manuals(app: SqliteApp, values: Values) -> None:
    app.execute_sql("delete from manual")
    for title in (f"{values['title']} draft", values["title"]):
        file_name = f"{uuid.uuid1()}_sep_manual.txt"
        (app.database_path.with_name("files") / file_name).write_text(f"{title}: bay {values['number']}")
        app.execute_sql("insert into manual (title, file) values (?, ?)", title, file_name)


PRODUCTS = open_path("/productview/list/")
MANUALS = open_path("/manualview/list/")
ROW = "{item} |"
JOBS = [
    Job(
        "enter-product",
        "create",
        [
            PRODUCTS,
            click("link", "Add.*"),
            fill("combobox", ".*", "{supplier}"),
            fill("textbox", "Item.*", "{item}"),
            fill("spinbutton|textbox", "Count.*", "{count}"),
            fill("textbox", "Due.*", "{day}"),
            click("button", "Save.*"),
        ],
        {"supplier": SUPPLIERS, "item": "{word}", "count": "{number}", "day": ["2027-03-17", "2028-11-04"]},
        ["product|{item}|{count}|{day}|{supplier}"],
    ),
    Job(
        "correct-count",
        "edit",
        [
            PRODUCTS,
            click("link|button", "Search.*"),
            click("button", "Add Filter.*"),
            click("link", "Item"),
            fill("textbox", "Item.*", "{item}"),
            click("button", "Search.*", index=-1),
            click("link", "Edit.*", row=ROW),
            fill("spinbutton|textbox", "Count.*", "{count}"),
            click("button", "Save.*"),
        ],
        {"item": "{word}", "count": "9{number}"},
        ["product|{item}|{count}|None|None"],
        [SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "remove-product",
        "delete",
        [PRODUCTS, click("link", "Delete.*", row=ROW), click("link|button", "OK")],
        {"item": "{word}"},
        removed=[SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "add-manual",
        "upload",
        [
            MANUALS,
            click("link", "Add.*"),
            fill("textbox", "Title.*", "{title}"),
            TaskAction("upload", "button", ".*File.*", "{file}"),
            click("button", "Save.*"),
        ],
        {"title": "{word} guide", "file": "{word}.txt"},
        ["manual|{title}|{file_name}"],
    ),
    Job(
        "fetch-manual",
        "download",
        [MANUALS, click("link", "Download", row="{title}", index=-1)],
        {"title": "{word}"},
        expected_text="{title}: bay {number}",
        seed_data=_seed_manuals,
    ),
    Job(
        "show-product",
        "read",
        [PRODUCTS, click("link", "Show.*", row=ROW), read("table", "")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=seed_products,
    ),
]
