"""Jobs in starlette-admin, whose forms use Select2 and flatpickr, and whose list actions open dialogs."""

from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, press, read
from tests.kit import Agent

SUPPLIERS = ("York Tools", "New York Tools", "Oslo Steel")


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    for name in SUPPLIERS:
        app.execute_sql("insert into supplier (name) values (?)", name)


def read_records(app: SqliteApp) -> Records:
    query = "select item, count, due, name from product left join supplier on supplier_id = supplier.id"
    return format_records("product", app.execute_sql(query))


def seed_products(app: SqliteApp, values: Values) -> None:
    app.execute_sql("delete from product")
    for item, count in ((f"{values['item']} spare", 1), (values["item"], values["number"])):
        app.execute_sql("insert into product (item, count) values (?, ?)", item, count)


PRODUCTS = open_path("/admin/product/list")
SEARCH = [PRODUCTS, fill("searchbox", "Search in list", "{item}"), press("Enter")]
ROW = "| {item} |"
SEEDED_PRODUCT = "product|{item}|{number}|None|None"
JOBS = [
    Job(
        "add-product",
        "create",
        [
            PRODUCTS,
            click("link", "New Product"),
            fill("combobox", "Supplier", "{supplier}"),
            fill("textbox", r"Item\*", "{item}"),
            fill("spinbutton", r"Count\*", "{count}"),
            fill("textbox", "Due", "{day}"),
            click("button", "Save"),
        ],
        {"supplier": SUPPLIERS, "item": "{word}", "count": "{number}", "day": ["2027-03-17", "2028-11-04"]},
        ["product|{item}|{count}|{day}|{supplier}"],
    ),
    Job(
        "recount-product",
        "edit",
        [*SEARCH, click("link", "Edit", row=ROW), fill("spinbutton", r"Count\*", "{count}"), click("button", "Save")],
        {"item": "{word}", "count": "9{number}"},
        ["product|{item}|{count}|None|None"],
        [SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "delete-product",
        "delete",
        [PRODUCTS, click("link", "Delete", row=ROW), click("button", "Yes, delete")],
        {"item": "{word}"},
        removed=[SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "import-products",
        "upload",
        [
            PRODUCTS,
            click("button", "Import"),
            TaskAction("upload", "button", "File", "{file}"),
            click("button", "Preview"),
            click("button", "Import 1 row.*"),
        ],
        {"file": "{word}.csv"},
        ["product|{word}|{number}|None|None"],
    ),
    Job(
        "export-products",
        "download",
        [*SEARCH, click("link", "Export"), click("button", "Export")],
        {"item": "{word}"},
        expected_text="{item},{number}",
        seed_data=seed_products,
    ),
    Job(
        "read-product",
        "read",
        [PRODUCTS, click("link", "View", row=ROW), read("table", "")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=seed_products,
    ),
]
