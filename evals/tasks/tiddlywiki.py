"""Write a tagged tiddler in TiddlyWiki."""

from dataclasses import dataclass

from evals.apps.tiddlywiki import TiddlyWiki
from evals.tasks.driver import Driver

COMMIT_PATTERN = "PUT /recipes/default/tiddlers/(?!Draft|%24)"


@dataclass(frozen=True)
class Values:
    name: str
    text: str = "Buy more toner."
    tag: str = "errand"


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.click("button", "new tiddler")
    await driver.fill("textbox", ".*", values.name)
    await driver.fill("textbox", "tag name", values.tag)
    await driver.click("button", "add")
    await driver.fill("textbox", "Type the text for this tiddler", values.text)
    await driver.click("button", "ok|Confirm changes to this tiddler", is_commit=True)


def is_stored(app: TiddlyWiki, values: Values) -> bool:
    tiddler = app.read_tiddler(values.name) or {}
    return (tiddler.get("text"), tiddler.get("tags")) == (values.text, values.tag)
