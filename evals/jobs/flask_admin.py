"""Jobs in Flask-Admin, whose forms use Select2 and a date range picker, and whose deletes ask in a native dialog."""

from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction
from evals.jobs import starlette_admin
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, press, read
from evals.jobs.starlette_admin import SEEDED_PRODUCT, SUPPLIERS, prepare_app, seed_products

__all__ = ["JOBS", "prepare_app", "read_records"]


def read_records(app: SqliteApp) -> Records:
    files = [[path.name] for path in app.database_path.with_name("files").iterdir()]
    return starlette_admin.read_records(app) | format_records("file", files)


ROW = "{item} |"
PRODUCTS = open_path("/admin/product/")
SEARCH = [PRODUCTS, fill("textbox|searchbox", ".*[Ii]tem.*", "{item}"), press("Enter")]
JOBS = [
    Job(
        "list-product",
        "create",
        [
            PRODUCTS,
            click("link", "Create"),
            fill("combobox|button", "Supplier|__None", "{supplier}"),
            fill("textbox", "Item.*", "{item}"),
            fill("spinbutton|textbox", "Count.*", "{count}"),
            fill("textbox", "Due.*", "{day}"),
            click("button", "Save"),
        ],
        {"supplier": SUPPLIERS, "item": "{word}", "count": "{number}", "day": ["2027-03-17", "2028-11-04"]},
        ["product|{item}|{count}|{day}|{supplier}"],
    ),
    Job(
        "recount-product",
        "edit",
        [
            *SEARCH,
            click("link", "Edit Record", row=ROW),
            fill("spinbutton|textbox", "Count.*", "{count}"),
            click("button", "Save"),
        ],
        {"item": "{word}", "count": "9{number}"},
        ["product|{item}|{count}|None|None"],
        [SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "drop-product",
        "delete",
        [PRODUCTS, click("button", "Delete [Rr]ecord", row=ROW), TaskAction("dialog", value="accept")],
        {"item": "{word}"},
        removed=[SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "upload-file",
        "upload",
        [
            open_path("/admin/fileadmin/"),
            click("link", "Upload File"),
            TaskAction("upload", "button", "File to upload.*", "{file}"),
            click("button", "Save"),
        ],
        {"file": "{word}.txt"},
        ["file|{file_name}"],
    ),
    Job(
        "export-products",
        "download",
        [*SEARCH, click("link", "Export")],
        {"item": "{word}"},
        expected_text="{item},{number}",
        seed_data=seed_products,
    ),
    Job(
        "read-product",
        "read",
        [PRODUCTS, click("link", "View Record", row=ROW), read("table", "")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=seed_products,
    ),
]
