"""Jobs in TiddlyWiki, which saves drafts and its list of open tiddlers as the user works."""

from evals.apps.tiddlywiki import TiddlyWiki
from evals.drift import tiddlywiki as drift
from evals.drift.task import Values
from evals.jobs.job import Job, Records, format_records
from tests.kit import Agent


async def prepare_app(agent: Agent, app: TiddlyWiki) -> None:
    """There is no sign-in."""


def read_records(app: TiddlyWiki) -> Records:
    tiddlers = filter(None, map(app.read_tiddler, app.list_titles()))
    return format_records("tiddler", ((item["title"], item.get("tags", ""), item.get("text")) for item in tiddlers))


def _seed_tiddlers(app: TiddlyWiki, values: Values) -> None:
    for title in (values["title"], f"{values['title']} archive"):
        app.put_tiddler(title, "As it was.", modified="20240101120000000")


WRITE, REWRITE, DELETE = (task.actions for task in drift.TASKS)
SEEDED = "tiddler|{title}||As it was."
JOBS = [
    Job(
        "write-tiddler",
        "create",
        WRITE,
        {"title": "{word} plan", "tag": "{word}", "text": "Ask {word} about it."},
        ["tiddler|{title}|{tag}|{text}"],
    ),
    Job(
        "rewrite-tiddler",
        "edit",
        REWRITE,
        {"title": "{word}", "text": "Ask {word} about it."},
        ["tiddler|{title}||{text}"],
        [SEEDED],
        seed_data=_seed_tiddlers,
    ),
    Job("delete-tiddler", "delete", DELETE, {"title": "{word}"}, removed=[SEEDED], seed_data=_seed_tiddlers),
]
