"""Jobs in Jupyter Notebook, which runs cells over a socket."""

import json
import re

from evals.apps.jupyter import Jupyter
from evals.drift import jupyter as drift
from evals.drift.task import Values
from evals.jobs.job import Job, Records, format_records
from tests.kit import Agent


async def prepare_app(agent: Agent, app: Jupyter) -> None:
    await drift.sign_in(agent, app.url)


def read_records(app: Jupyter) -> Records:
    """The server numbers new notebooks, so their names are left out."""
    outputs = {name: "".join(cell.output for cell in app.read_cells(name)).strip() for name in app.list_files()}
    return format_records("notebook", ((re.sub(r"(?<=Untitled)\d+", "", name), text) for name, text in outputs.items()))


def _seed_notebook(app: Jupyter, values: Values) -> None:
    app.stop_kernels()
    (app.work_directory / f"{values['notebook']}.ipynb").write_text(json.dumps(drift.EMPTY_NOTEBOOK))


CREATE, RUN, RENAME = (task.actions for task in drift.TASKS)
SEEDED = "notebook|{notebook}.ipynb|"
JOBS = [
    Job(
        "new-notebook",
        "create",
        CREATE,
        {"text": "{word}"},
        ["notebook|Untitled.ipynb|{text} is ready"],
        seed_data=lambda app, values: app.stop_kernels(),
    ),
    Job(
        "run-notebook",
        "edit",
        RUN,
        {"notebook": "{word}", "text": "{word}"},
        [SEEDED + "{text} is ready"],
        [SEEDED],
        seed_data=_seed_notebook,
    ),
    Job(
        "rename-notebook",
        "edit",
        RENAME,
        {"notebook": "{word}", "name": "{word}-final"},
        ["notebook|{name}.ipynb|"],
        [SEEDED],
        seed_data=_seed_notebook,
    ),
]
