"""Make a notebook in Jupyter, run a cell in it and save it."""

from dataclasses import dataclass

from evals.apps.jupyter import Cell, Jupyter
from evals.tasks.driver import Driver

COMMIT_PATTERN = r"PUT /api/contents/.*\.ipynb"


@dataclass(frozen=True)
class Values:
    name: str
    """The subject of the cell's output."""

    @property
    def code(self) -> str:
        return f"print({self.name!r}, 'is' + ' ready')"

    @property
    def output(self) -> str:
        return f"{self.name} is ready"


async def run_task(driver: Driver, entry_url: str, values: Values) -> None:
    await driver.open_url(entry_url)
    await driver.find_ref("button", ".*Upload")  # the toolbar closes its menu while it is still being laid out
    await driver.click("button|menuitem", "New( Toggle Dropdown)?")
    await driver.click("menuitem", "python3|Python 3.*")
    await driver.agent.act("wait", value="Python 3 (ipykernel)")  # the first cell is re-rendered until then
    await driver.fill("textbox", ".*", values.code)
    await driver.click("button", r"Run( this cell and advance.*)?")
    await driver.run_action(lambda: driver.agent.act("wait", value=values.output))
    await driver.click("button", "Save and (create )?[Cc]heckpoint.*", is_commit=True)


def is_stored(app: Jupyter, values: Values) -> bool:
    expected = Cell(values.code, f"{values.output}\n")
    return any(expected in app.read_cells(name) for name in app.list_files() if name.endswith(".ipynb"))
