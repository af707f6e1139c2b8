"""Jobs in Apache Superset."""

from evals.apps.superset import DATABASE_NAME, Superset
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions, read
from tests.kit import Agent

INSERT_LAYER = (
    "insert into annotation_layer (name, descr, created_on, changed_on) values (?, ?, datetime(), datetime())"
)


async def prepare_app(agent: Agent, app: Superset) -> None:
    app.execute_sql(INSERT_LAYER, "Releases", "")
    app.execute_warehouse_sql("create table stock (item text, count integer)")
    account = [fill("textbox", ".*Username.*", app.username), fill("textbox", ".*Password.*", app.password)]
    await perform_actions(agent, app.url, open_path("/login/"), *account, click("button", "Sign in"))


def read_records(app: Superset) -> Records:
    annotations = "select short_descr, date(start_dttm), date(end_dttm) from annotation"
    tables = app.execute_warehouse_sql("select name from sqlite_master where type = 'table' and name != 'stock'")
    rows = [
        (name, *row) for (name,) in tables for row in app.execute_warehouse_sql(f'select item, count from "{name}"')
    ]
    return (
        format_records("layer", app.execute_sql("select name, descr from annotation_layer"))
        | format_records("annotation", app.execute_sql(annotations))
        | format_records("table", rows)
    )


def _seed_layers(app: Superset, values: Values) -> None:
    for name in (values["layer"], f"{values['layer']} archive"):
        app.execute_sql(INSERT_LAYER, name, values["word"])


def _seed_stock(app: Superset, values: Values) -> None:
    app.execute_warehouse_sql("insert into stock values (?, ?)", values["item"], values["number"])


LAYERS = open_path("/annotationlayer/list/")
SEARCH_LAYER = [LAYERS, fill("textbox", "Type a value|Name.*", "{layer}")]
RUN_QUERY = [
    open_path("/sqllab?new=true"),
    fill("textbox", "Cursor.*|.*[Ee]ditor.*", "select count from stock where item = '{item}'"),
    click("button", ".*Run"),
]
JOBS = [
    Job(
        "add-layer",
        "create",
        [
            LAYERS,
            click("button", ".*Annotation layer"),
            fill("textbox", ".*[Nn]ame.*", "{name}"),
            fill("textbox", ".*[Dd]escription.*", "{text}"),
            click("button", "Add"),
        ],
        {"name": "{word} events", "text": "Kept by {word}"},
        ["layer|{name}|{text}"],
    ),
    Job(
        "add-annotation",
        "create",
        [
            open_path("/annotationlayer/1/annotation"),
            click("button", ".*Annotation"),
            fill("textbox", ".*[Nn]ame.*", "{name}"),
            fill("textbox", "Start date", '["{start} 00:00", "{end} 00:00"]'),
            click("button", "Add"),
        ],
        {
            "name": "{word} launch",
            "start": ["2026-03-04", "2026-05-17", "2026-01-29"],
            "end": ["2026-08-21", "2026-11-02"],
        },
        ["annotation|{name}|{start}|{end}"],
    ),
    Job(
        "describe-layer",
        "edit",
        [
            *SEARCH_LAYER,
            click("button", "edit", row="{layer}"),
            fill("textbox", ".*[Dd]escription.*", "{text}"),
            click("button", "Save"),
        ],
        {"layer": "{word}", "text": "Kept by {word}"},
        ["layer|{layer}|{text}"],
        ["layer|{layer}|{word}"],
        seed_data=_seed_layers,
    ),
    Job(
        "delete-layer",
        "delete",
        [
            *SEARCH_LAYER,
            click("button", "delete", row="{layer}"),
            fill("textbox", ".*DELETE.*", "DELETE"),
            click("button", "Delete"),
        ],
        {"layer": "{word}"},
        removed=["layer|{layer}|{word}"],
        seed_data=_seed_layers,
    ),
    Job(
        "upload-csv",
        "upload",
        [
            open_path("/databaseview/list/"),
            click("button|menuitem", ".*Upload file to database.*"),
            click("menuitem", "Upload CSV"),
            TaskAction("upload", "button", ".*Select", "{file}"),
            fill("combobox", ".*[Dd]atabase.*", DATABASE_NAME),
            fill("combobox", ".*[Ss]chema.*", "main"),
            fill("textbox", ".*[Tt]able.*", "{table}"),
            click("button", "Upload"),
        ],
        {"file": "{word}.csv", "table": "{word}"},
        ["table|{table}|{word}|{number}"],
    ),
    Job(
        "query-stock",
        "read",
        [*RUN_QUERY, read("grid|table|treegrid", ".*")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=_seed_stock,
    ),
    Job(
        "download-stock",
        "download",
        [*RUN_QUERY, click("link|button", ".*(CSV|[Dd]ownload).*")],
        {"item": "{word}"},
        expected_text="{number}",
        seed_data=_seed_stock,
    ),
]
