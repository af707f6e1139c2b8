"""Jobs in copyparty, whose controls are links with emoji and whose dialogs have no roles."""

from evals.apps.copyparty import Copyparty
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path
from tests.kit import Agent


async def prepare_app(agent: Agent, app: Copyparty) -> None:
    (app.shared_directory / "notes.txt").write_text("Shared notes")


def read_records(app: Copyparty) -> Records:
    paths = app.shared_directory.glob("[!.]*")
    return format_records("path", ((path.name, path.is_dir()) for path in paths))


def _seed_files(app: Copyparty, values: Values) -> None:
    for name in (f"Old {values['name']}", values["name"]):
        (app.shared_directory / name).write_text(f"{name} has {values['number']} lines")


HOME = open_path("/")
SELECT_FILE = [HOME, click("clickable", "txt", row="{name}")]
JOBS = [
    Job(
        "make-directory",
        "create",
        [HOME, click("link", "📂"), fill("textbox", "awesome mix.*", "{name}"), click("button", "make directory")],
        {"name": "{word}"},
        ["path|{name}|True"],
    ),
    Job(
        "rename-file",
        "edit",
        [*SELECT_FILE, click("link", "✎ name"), fill("textbox", "new:", "{new_name}"), click("button", "✅ APPLY.*")],
        {"name": "{word}.txt", "new_name": "{word}.txt"},
        ["path|{new_name}|False"],
        ["path|{name}|False"],
        seed_data=_seed_files,
    ),
    Job(
        "delete-file",
        "delete",
        [*SELECT_FILE, click("link", "⌫ del."), click("link", "OK"), click("link", "OK")],
        {"name": "{word}.txt"},
        removed=["path|{name}|False"],
        seed_data=_seed_files,
    ),
    Job(
        "upload-table",
        "upload",
        [
            HOME,
            click("link", "🎈"),
            TaskAction("upload", "button", "Choose File", "{file}"),
            click("button", "start upload"),
        ],
        {"file": "{word}.csv"},
        ["path|{file_name}|False"],
    ),
    Job(
        "download-text",
        "download",
        [HOME, click("link", "-txt-", row="{name}"), click("link", "💾 download")],
        {"name": "{word}.txt"},
        expected_text="has {number} lines",
        seed_data=_seed_files,
    ),
]
