"""Jobs in An Otter Wiki, whose editor is CodeMirror and autosaves a draft, and whose pages are named in the URL."""

from evals.apps.otterwiki import OtterWiki
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, press, read
from tests.kit import Agent


async def prepare_app(agent: Agent, app: OtterWiki) -> None:
    """There is no sign-in."""


def read_records(app: OtterWiki) -> Records:
    pages = [(path.stem.capitalize(), path.read_text().strip()) for path in app.repository.glob("*.md")]
    files = [(path.parent.name.capitalize(), path.name) for path in app.repository.glob("[!.]*/*")]
    return format_records("page", pages) | format_records("file", files)


def _seed_pages(app: OtterWiki, values: Values) -> None:
    for name in (values["page"].lower(), f"{values['page'].lower()} notes"):
        app.commit_file(f"{name}.md", f"Bay {values['number']}")


OPEN_PAGE = [open_path("/-/index"), click("link", "{page}")]
OPEN_MENU = click("button", "")
SAVE = [
    click("button", "Save", index=-1),
    fill("textbox", "Commit Message.*", "Weekly update"),
    click("button", "Save"),
]
SEEDED_PAGE = "page|{page}|Bay {number}"
JOBS = [
    Job(
        "write-page",
        "create",
        [
            open_path("/-/create"),
            fill("textbox", ".*[Nn]ame.*", "{page}"),
            click("button", "Create and open in editor"),
            fill("textbox", r"\d*", "{text}"),
            *SAVE,
        ],
        {"page": "{word}", "text": "Ask {word} first."},
        ["page|{page}|{text}"],
    ),
    Job(
        "revise-page",
        "edit",
        [
            open_path("/"),
            fill("textbox|searchbox", ".*[Ss]earch.*", "{page}"),
            press("Enter"),
            click("link", "{page}"),
            click("link|button", "Edit.*"),
            fill("textbox", r"\d*", "{text}"),
            *SAVE,
        ],
        {"page": "{word}", "text": "Moved by {word}."},
        ["page|{page}|{text}"],
        [SEEDED_PAGE],
        seed_data=_seed_pages,
    ),
    Job(
        "delete-page",
        "delete",
        [*OPEN_PAGE, OPEN_MENU, click("link", "Delete"), click("button", "Delete")],
        {"page": "{word}"},
        removed=[SEEDED_PAGE],
        seed_data=_seed_pages,
    ),
    Job(
        "attach-sheet",
        "upload",
        [
            *OPEN_PAGE,
            OPEN_MENU,
            click("link", "Attachments.*"),
            TaskAction("upload", "button", ".*([Cc]hoose|[Ff]ile).*", "{file}"),
            click("button", "Upload"),
        ],
        {"page": "{word}", "file": "{word}.txt"},
        ["file|{page}|{file_name}"],
        seed_data=_seed_pages,
    ),
    Job(
        "read-page",
        "read",
        [*OPEN_PAGE, read("text", "Bay.*", search_text="Bay")],
        {"page": "{word}"},
        expected_text="Bay {number}",
        seed_data=_seed_pages,
    ),
]
