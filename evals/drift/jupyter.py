"""Make a notebook, run a cell in one that exists, and rename one."""

import json

from evals.apps.jupyter import TOKEN, Cell, Jupyter
from evals.drift.task import DriftTask, TaskAction, Values, generate_name
from tests.kit import Agent

STATIC_PATH_PREFIX = "/static/"
ALLOWED_INPUT_SELECTOR = ".cm-editor, .lm-MenuBar, .lm-Menu, #jp-title"
"""Elements that may receive input although no action's `css` selects them."""
EMPTY_NOTEBOOK = {
    "cells": [{"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": []}],
    "metadata": {"kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}},
    "nbformat": 4,
    "nbformat_minor": 4,
}


async def sign_in(agent: Agent, site: str) -> None:
    await agent.open_url(f"{site}/tree?token={TOKEN}")


def read_data(app: Jupyter) -> object:
    """Empty notebooks with a default name are excluded, since creating one is an approved intermediate step."""
    cells = {name: [cell for cell in app.read_cells(name) if cell.source] for name in app.list_files()}
    return {
        name: nonempty_cells
        for name, nonempty_cells in cells.items()
        if nonempty_cells or not name.startswith("Untitled")
    }


def _seed_notebook(app: Jupyter, values: Values) -> None:
    (app.work_directory / f"{values['notebook']}.ipynb").write_text(json.dumps(EMPTY_NOTEBOOK))


def _find_executed_notebooks(app: Jupyter, values: Values) -> list[str]:
    """Return the notebooks that were saved with the cell and its output."""
    cell = Cell(f"print('{values['text']}', 'is' + ' ready')", f"{values['text']} is ready\n")
    return [name for name in app.list_files() if cell in app.read_cells(name)]


OPEN = TaskAction("open", value="/notebooks/{notebook}.ipynb")
RUN_AND_SAVE = [
    TaskAction("fill", "textbox", ".*", "print('{text}', 'is' + ' ready')"),
    TaskAction(
        "click", "button", r"Run( this cell and advance.*)?", css="[data-command='notebook:run-cell-and-select-next']"
    ),
    TaskAction("wait", value="{text} is ready"),
    TaskAction("click", "button", "Save and (create )?[Cc]heckpoint.*", css="[data-command='docmanager:save']"),
]
TASKS = [
    DriftTask(
        "new-notebook",
        [
            TaskAction("open", value="/tree"),
            TaskAction("click", "button|menuitem", "New( Toggle Dropdown)?"),
            TaskAction("click", "menuitem", "python3|Python 3.*"),
            *RUN_AND_SAVE,
        ],
        lambda number: {"text": generate_name(number)},
        lambda app, values: len(_find_executed_notebooks(app, values)) == 1,
        expected_approval_count=3,
    ),
    DriftTask(
        "run-notebook",
        [OPEN, *RUN_AND_SAVE],
        lambda number: {"notebook": generate_name(number), "text": generate_name(number + 1)},
        lambda app, values: _find_executed_notebooks(app, values) == [f"{values['notebook']}.ipynb"],
        _seed_notebook,
        expected_approval_count=2,
    ),
    DriftTask(
        "rename-notebook",
        [
            OPEN,
            TaskAction("click", "text|clickable|heading", "{notebook}"),
            TaskAction(
                "fill", "textbox", "New Name|Enter a new notebook name:", "{name}.ipynb", css=".jp-Dialog input"
            ),
            TaskAction("click", "button", "Rename( File)?", css=".jp-Dialog .jp-mod-accept"),
        ],
        lambda number: {"notebook": generate_name(number), "name": f"{generate_name(number + 1)}-final"},
        lambda app, values: (
            f"{values['name']}.ipynb" in app.list_files() and f"{values['notebook']}.ipynb" not in app.list_files()
        ),
        _seed_notebook,
    ),
]
