"""Write, rewrite and delete a tiddler."""

from evals.apps.tiddlywiki import TiddlyWiki
from evals.drift.task import DriftTask, TaskAction, Values, generate_name
from tests.kit import Agent

STATIC_PATH_PREFIX = "/favicon"
ALLOWED_INPUT_SELECTOR = "iframe"
"""Elements that may receive input although no action's `css` selects them."""


async def sign_in(agent: Agent, site: str) -> None:
    """There is no sign-in."""


def read_data(app: TiddlyWiki) -> object:
    return {title: (app.read_tiddler(title) or {}).get("text") for title in app.list_titles()}


def _seed_tiddlers(app: TiddlyWiki, values: Values) -> None:
    for title in app.list_titles(include_drafts=True):
        app.delete_tiddler(title)
    for title in ("Agenda", values["title"], f"{values['title']} archive"):
        app.put_tiddler(title, "As it was.", modified="20240101120000000")


def _has_expected_tiddlers(app: TiddlyWiki, values: Values, text: str | None) -> bool:
    others = dict.fromkeys(("Agenda", f"{values['title']} archive"), "As it was.")
    return read_data(app) == others | ({values["title"]: text} if text else {})


def _is_written(app: TiddlyWiki, values: Values) -> bool:
    tiddler = app.read_tiddler(values["title"]) or {}
    return (tiddler.get("text"), tiddler.get("tags")) == (values["text"], values["tag"])


HOME = TaskAction("open", value="/")
FILL_TEXT = TaskAction("fill", "textbox", "Type the text for this tiddler", "{text}")
SAVE = TaskAction(
    "click", "button", "ok|Confirm changes to this tiddler", css="button[class*=Buttons\\%2Fsave]:not([class*=wiki])"
)
OPEN_EDITOR = [
    HOME,
    TaskAction("click", "button|tab", "Recent", css=".tc-tab-buttons button @ Recent"),
    TaskAction("click", "link", "{title}", css=".tc-timeline a @ {title}"),
    TaskAction(
        "click",
        "button",
        "edit|Edit this tiddler",
        css="[data-tiddler-title='{title}'] button[class*=Buttons\\%2Fedit]",
        is_in_row=True,
    ),
]
TASKS = [
    DriftTask(
        "write-tiddler",
        [
            HOME,
            TaskAction("click", "button", "new tiddler|Create a new tiddler", css="button[class*=new-tiddler]"),
            TaskAction("fill", "textbox", ".*", "{title}", css="input.tc-titlebar"),
            TaskAction("fill", "textbox", "tag name", "{tag}", css=".tc-edit-add-tag input"),
            TaskAction("click", "button", "add", css=".tc-add-tag-button button"),
            FILL_TEXT,
            SAVE,
        ],
        lambda number: {
            "title": f"{generate_name(number)} plan",
            "tag": generate_name(number + 1).lower(),
            "text": f"Ask {generate_name(number + 2)} about it.",
        },
        _is_written,
        lambda app, values: _seed_tiddlers(app, {"title": "Minutes"}),
    ),
    DriftTask(
        "rewrite-tiddler",
        [*OPEN_EDITOR, FILL_TEXT, SAVE],
        lambda number: {"title": generate_name(number), "text": f"Ask {generate_name(number + 2)} about it."},
        lambda app, values: _has_expected_tiddlers(app, values, values["text"]),
        _seed_tiddlers,
    ),
    DriftTask(
        "delete-tiddler",
        [
            *OPEN_EDITOR,
            TaskAction("click", "button", "delete|Delete this tiddler", css="button[class*=Buttons\\%2Fdelete]"),
            TaskAction("dialog", value="accept"),
        ],
        lambda number: {"title": generate_name(number)},
        lambda app, values: _has_expected_tiddlers(app, values, None),
        _seed_tiddlers,
    ),
]
