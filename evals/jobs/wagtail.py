"""Jobs in the Wagtail admin, which saves page drafts by itself."""

from evals.apps.django import PASSWORD, USERNAME
from evals.apps.sqlite import SqliteApp
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions
from tests.kit import Agent

INSERT_REDIRECT = """insert into wagtailredirects_redirect
    (old_path, is_permanent, redirect_link, redirect_page_route_path, automatically_created) values (?, 1, ?, '', 0)"""


async def prepare_app(agent: Agent, app: SqliteApp) -> None:
    account = [fill("textbox", ".*[Uu]sername.*", USERNAME), fill("textbox", "Password.*", PASSWORD)]
    await perform_actions(agent, app.url, open_path("/admin/login/"), *account, click("button", "Sign in"))


def read_records(app: SqliteApp) -> Records:
    return (
        format_records("page", app.execute_sql("select title from wagtailcore_page where live"))
        | format_records("redirect", app.execute_sql("select old_path, redirect_link from wagtailredirects_redirect"))
        | format_records("document", app.execute_sql("select title from wagtaildocs_document"))
    )


def _seed_redirects(app: SqliteApp, values: Values) -> None:
    for path in (values["path"], f"{values['path']}-old"):
        app.execute_sql(INSERT_REDIRECT, f"/{path}", f"https://example.test/{values['word']}")


SEARCH_REDIRECT = [open_path("/admin/redirects/"), fill("searchbox|textbox", "Search.*", "{path}", index=-1)]
OPEN_REDIRECT = [*SEARCH_REDIRECT, click("link", "/{path}")]
SEEDED = "redirect|/{path}|https://example.test/{word}"
JOBS = [
    Job(
        "publish-page",
        "create",
        [
            open_path("/admin/pages/add/home/homepage/3/"),
            fill("textbox", "Title.*", "{title}"),
            click("button", "More actions"),
            click("button", "Publish"),
        ],
        {"title": "{word} news"},
        ["page|{title}"],
    ),
    Job(
        "add-redirect",
        "create",
        [
            open_path("/admin/redirects/"),
            click("link", "Add redirect"),
            fill("textbox", "Redirect from.*", "/{path}"),
            fill("textbox", "Redirect to any URL", "https://example.test/{target}"),
            click("button", "Create"),
        ],
        {"path": "{word}", "target": "{word}"},
        ["redirect|/{path}|https://example.test/{target}"],
    ),
    Job(
        "change-redirect",
        "edit",
        [
            *OPEN_REDIRECT,
            fill("textbox", "Redirect to any URL", "https://example.test/{target}"),
            click("button", "Save"),
        ],
        {"path": "{word}", "target": "{word}"},
        ["redirect|/{path}|https://example.test/{target}"],
        [SEEDED],
        seed_data=_seed_redirects,
    ),
    Job(
        "delete-redirect",
        "delete",
        [*OPEN_REDIRECT, click("button", "Actions"), click("link", "Delete"), click("button", "Yes, delete")],
        {"path": "{word}"},
        removed=[SEEDED],
        seed_data=_seed_redirects,
    ),
    Job(
        "upload-document",
        "upload",
        [
            open_path("/admin/documents/add/"),
            TaskAction("upload", "button", "File.*", "{file}"),
            fill("textbox", "Title.*", "{title}"),
            click("button", "Upload"),
        ],
        {"file": "{word}.txt", "title": "{word} report"},
        ["document|{title}"],
    ),
    Job(
        "export-redirects",
        "download",
        [open_path("/admin/redirects/"), click("button", "Actions"), click("link", "Download CSV")],
        {},
        expected_text="/{word}",
        seed_data=lambda app, values: _seed_redirects(app, {**values, "path": values["word"]}),
    ),
]
