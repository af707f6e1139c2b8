"""Jobs in Gitea."""

import base64

from evals.apps.gitea import USERNAME, Gitea
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions, press, read
from tests.kit import Agent

REPOSITORY = f"{USERNAME}/handbook"
ISSUES = """select issue.name, content, is_closed, coalesce(group_concat(label.name), '') from issue
    left join issue_label on issue_id = issue.id left join label on label.id = label_id group by issue.id"""


async def prepare_app(agent: Agent, app: Gitea) -> None:
    app.call_api("POST", "user/repos", name="handbook", auto_init=True)
    for name in ("Printing", "Network", "Furniture"):
        app.call_api("POST", f"repos/{REPOSITORY}/labels", name=name, color="#336699")
    account = [fill("textbox", "Username.*", app.username), fill("textbox", "Password.*", app.password)]
    await perform_actions(agent, app.url, open_path("/user/login"), *account, click("button", "Sign In"))


def read_records(app: Gitea) -> Records:
    comments = "select name, comment.content from comment join issue on issue.id = issue_id where type = 0"
    files = app.call_api("GET", f"repos/{REPOSITORY}/contents")
    return (
        format_records("repository", app.execute_sql("select name, description, is_private from repository"))
        | format_records("issue", app.execute_sql(ISSUES))
        | format_records("comment", app.execute_sql(comments))
        | format_records("milestone", app.execute_sql("select name, content from milestone"))
        | format_records("file", ([file["name"]] for file in files))
    )


def _seed_issues(app: Gitea, values: Values) -> None:
    for title in (values["title"], f"{values['title']} again"):
        app.call_api("POST", f"repos/{REPOSITORY}/issues", title=title, body=f"Reported by {values['word']}.")


def _seed_repository(app: Gitea, values: Values) -> None:
    app.call_api("POST", "user/repos", name=values["repository"], auto_init=True, description=values["word"])


def _seed_file(app: Gitea, values: Values) -> None:
    _seed_repository(app, values)
    content = base64.b64encode(f"Stock is {values['number']}".encode()).decode()
    app.call_api("POST", f"repos/{USERNAME}/{values['repository']}/contents/stock.txt", content=content)


OPEN_ISSUE = [
    open_path(f"/{REPOSITORY}/issues"),
    fill("searchbox|textbox", "Search.*", "{title}"),
    press("Enter"),
    click("link", "{title}"),
]
SEEDED_ISSUE = "issue|{title}|Reported by {word}.|0|"
JOBS = [
    Job(
        "create-repository",
        "create",
        [
            open_path("/repo/create"),
            fill("textbox", "Repository Name.*", "{name}"),
            fill("textbox", "Description", "{description}"),
            click("button", "Create Repository"),
        ],
        {"name": "{word}", "description": "Notes of {word}"},
        ["repository|{name}|{description}|0"],
    ),
    Job(
        "open-issue",
        "create",
        [
            open_path(f"/{REPOSITORY}/issues"),
            click("link", "New Issue"),
            fill("textbox", "Title", "{title}"),
            fill("textbox", "Leave a comment", "{text}"),
            click("combobox", "Labels"),
            click("option|link", "{label}"),
            click("textbox", "Title"),
            click("button", "Create Issue"),
        ],
        {"title": "{word} is broken", "text": "Ask {word} for details.", "label": ["Printing", "Network", "Furniture"]},
        ["issue|{title}|{text}|0|{label}"],
    ),
    Job(
        "close-issue",
        "edit",
        [*OPEN_ISSUE, fill("textbox", "Leave a comment", "{text}"), click("button", "Close with Comment")],
        {"title": "{word} jams", "text": "Repaired by {word}."},
        ["issue|{title}|Reported by {word}.|1|", "comment|{title}|{text}"],
        [SEEDED_ISSUE],
        seed_data=_seed_issues,
    ),
    Job(
        "delete-repository",
        "delete",
        [
            open_path(f"/{USERNAME}/{{repository}}/settings"),
            click("button", "Delete This Repository", search_text="Delete This"),
            fill("textbox", "Repository Name.*", "{repository}", index=-1),
            click("button", "Delete Repository"),
        ],
        {"repository": "{word}"},
        removed=["repository|{repository}|{word}|0"],
        seed_data=_seed_repository,
    ),
    Job(
        "upload-file",
        "upload",
        [
            open_path(f"/{REPOSITORY}/_upload/main/"),
            TaskAction("upload", "button|clickable", "Drop files.*", "{file}"),
            click("button", "Commit Changes"),
        ],
        {"file": "{word}.txt"},
        ["file|{file_name}"],
    ),
    Job(
        "download-file",
        "download",
        [open_path(f"/{USERNAME}/{{repository}}"), click("link", "stock.txt"), click("link", "Download file")],
        {"repository": "{word}"},
        expected_text="Stock is {number}",
        seed_data=_seed_file,
    ),
    Job(
        "read-issue",
        "read",
        [*OPEN_ISSUE, read("main", ".*")],
        {"title": "{word} leaks"},
        expected_text="Reported by {word}.",
        seed_data=_seed_issues,
    ),
]
