"""Jobs in SQLAdmin, on the same shop as starlette-admin."""

from evals.jobs.job import Job, click, fill, open_path, read
from evals.jobs.starlette_admin import ROW, SEEDED_PRODUCT, SUPPLIERS, prepare_app, read_records, seed_products

__all__ = ["JOBS", "prepare_app", "read_records"]

PRODUCTS = open_path("/admin/product/list")
SEARCH = [PRODUCTS, fill("textbox", "Search: item", "{item}"), click("button", "Search")]
JOBS = [
    Job(
        "stock-item",
        "create",
        [
            PRODUCTS,
            click("link", r"\+ New Product"),
            fill("combobox", "Supplier", "{supplier}"),
            fill("textbox", r"\*Item", "{item}"),
            fill("spinbutton", r"\*Count", "{count}"),
            fill("textbox", "Due", "{day}"),
            click("button", "Save"),
        ],
        {"supplier": SUPPLIERS, "item": "{word}", "count": "{number}", "day": ["2027-03-17", "2028-11-04"]},
        ["product|{item}|{count}|{day}|{supplier}"],
    ),
    Job(
        "recount-item",
        "edit",
        [*SEARCH, click("link", "Edit", row=ROW), fill("spinbutton", r"\*Count", "{count}"), click("button", "Save")],
        {"item": "{word}", "count": "9{number}"},
        ["product|{item}|{count}|None|None"],
        [SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "delete-item",
        "delete",
        [PRODUCTS, click("link", "Delete", row=ROW), click("button", "Delete")],
        {"item": "{word}"},
        removed=[SEEDED_PRODUCT],
        seed_data=seed_products,
    ),
    Job(
        "export-items",
        "download",
        [*SEARCH, click("link", "Export"), click("link", "CSV")],
        {"item": "{word}"},
        expected_text="{item},{number}",
        seed_data=seed_products,
    ),
    Job(
        "read-item",
        "read",
        [PRODUCTS, click("link", "View", row=ROW), read("table", "")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=seed_products,
    ),
]
