"""Jobs in Roundup, whose pages are laid out in tables, and whose fields have only a header cell for a label."""

from evals.apps.django import PASSWORD
from evals.apps.roundup import Roundup
from evals.drift.task import TaskAction, Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, perform_actions, press, read
from tests.kit import Agent


async def prepare_app(agent: Agent, app: Roundup) -> None:
    account = [fill("textbox", "Login", "admin"), fill("textbox", "", PASSWORD)]
    await perform_actions(agent, app.url, open_path("/"), *account, click("button", "Login"))


def read_records(app: Roundup) -> Records:
    issues = "select _title, _name from _issue join _priority on _priority.id = _issue._priority"
    files = "select _title, _name from _issue join issue_files on nodeid = _issue.id join _file on _file.id = linkid"
    return (
        format_records("issue", app.execute_sql(issues))
        | format_records("file", app.execute_sql(files))
        | format_records("user", app.execute_sql("select _username from _user where not __retired__"))
    )


def _seed_issues(app: Roundup, values: Values) -> None:
    for title in (values["title"], f"{values['title']} again"):
        app.run_admin("create", "issue", f"title={title}", "priority=bug")


def _seed_users(app: Roundup, values: Values) -> None:
    for name in (values["user"], f"{values['user']}2"):
        app.run_admin("create", "user", f"username={name}", f"phone=555 {values['number']}", "roles=User")


SEARCH = [open_path("/"), fill("textbox", ".*", "{title}"), press("Enter")]
JOBS = [
    Job(
        "open-issue",
        "create",
        [
            open_path("/"),
            click("link", "Create New"),
            fill("textbox", "Title", "{title}"),
            fill("combobox", "Priority", "{priority}"),
            fill("textbox", "Change Note", "{text}"),
            click("button", "Submit New Entry"),
        ],
        {"title": "{word} crashes", "text": "Ask {word}.", "priority": ["urgent", "wish", "feature"]},
        ["issue|{title}|{priority}"],
    ),
    Job(
        "raise-priority",
        "edit",
        [
            *SEARCH,
            click("link", "{title}"),
            fill("combobox", "Priority", "{priority}"),
            click("button", "Submit Changes"),
        ],
        {"title": "{word} hangs", "priority": ["urgent", "critical"]},
        ["issue|{title}|{priority}"],
        ["issue|{title}|bug"],
        seed_data=_seed_issues,
    ),
    Job(
        "retire-user",
        "delete",
        [open_path("/"), click("link", "User List"), click("button", "retire", row="{user}")],
        {"user": "{word}"},
        removed=["user|{user}"],
        seed_data=_seed_users,
    ),
    Job(
        "attach-log",
        "upload",
        [
            open_path("/"),
            click("link", "{title}"),
            TaskAction("upload", "button", "File.*|Choose File", "{file}"),
            click("button", "Submit Changes"),
        ],
        {"title": "{word} stalls", "file": "{word}.txt"},
        ["file|{title}|{file_name}"],
        seed_data=_seed_issues,
    ),
    Job(
        "export-issues",
        "download",
        [*SEARCH, click("link", "Download as CSV")],
        {"title": "{word} leaks"},
        expected_text="{title} again",
        seed_data=_seed_issues,
    ),
    Job(
        "read-phone",
        "read",
        [open_path("/user"), click("link", "{user}"), read("textbox", "Phone")],
        {"user": "{word}"},
        expected_text="555 {number}",
        seed_data=_seed_users,
    ),
]
