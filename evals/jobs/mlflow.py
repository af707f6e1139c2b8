"""Jobs in MLflow, whose runs are in a virtualised grid."""

from evals.apps.mlflow import MLflow
from evals.drift.task import Values
from evals.jobs.job import Job, Records, click, fill, format_records, open_path, read
from tests.kit import Agent


async def prepare_app(agent: Agent, app: MLflow) -> None:
    app.call_api("experiments/create", name="Forecast")
    app.call_api("registered-models/create", name="baseline")  # an empty registry has another button


def read_records(app: MLflow) -> Records:
    tags = "select name, key, value from tags join runs using (run_uuid) where key not like 'mlflow.%'"
    return (
        format_records("experiment", app.execute_sql("select name, lifecycle_stage from experiments"))
        | format_records("run", app.execute_sql("select name, lifecycle_stage from runs"))
        | format_records("tag", app.execute_sql(tags))
        | format_records("model", app.execute_sql("select name from registered_models"))
    )


def _seed_runs(app: MLflow, values: Values) -> None:
    app.create_run("1", values["run"], {"loss": int(values["number"]) + 0.5})
    app.create_run("1", f"{values['run']}-retry", {"loss": 0.25})


RUNS = open_path("/#/experiments/1/runs")
OPEN_RUN = [RUNS, click("link", "{run}")]
JOBS = [
    Job(
        "create-experiment",
        "create",
        [
            open_path("/#/experiments"),
            click("button", "Create"),
            fill("textbox", ".*Name.*", "{name}"),
            click("button", "Create"),
        ],
        {"name": "{word} study"},
        ["experiment|{name}|active"],
    ),
    Job(
        "register-model",
        "create",
        [
            open_path("/#/models"),
            click("button", "Close"),
            click("button", "Create Model"),
            fill("textbox", ".*[Nn]ame.*", "{name}"),
            click("button", "Create"),
        ],
        {"name": "{word}-ranker"},
        ["model|{name}"],
    ),
    Job(
        "rename-run",
        "edit",
        [
            *OPEN_RUN,
            click("button", "More actions|Open header dropdown menu"),
            click("menuitem", "Rename"),
            fill("textbox", ".*[Nn]ame.*", "{name}"),
            click("button", "Save"),
        ],
        {"run": "{word}", "name": "{word}-best"},
        ["run|{name}|active"],
        ["run|{run}|active"],
        seed_data=_seed_runs,
    ),
    Job(
        "delete-run",
        "delete",
        [
            RUNS,
            fill("checkbox", "Press Space.*", "true", row="{run}"),
            click("button", "Delete"),
            click("button", "Delete selected"),
        ],
        {"run": "{word}"},
        ["run|{run}|deleted"],
        ["run|{run}|active"],
        seed_data=_seed_runs,
    ),
    Job(
        "download-runs",
        "download",
        [RUNS, click("button", "More options"), click("menuitem", "Download.*")],
        {},
        expected_text="{word}",
        seed_data=lambda app, values: app.create_run("1", values["word"], {"loss": 0.75}),
    ),
    Job(
        "read-metrics",
        "read",
        [*OPEN_RUN, read("table", ".*")],
        {"run": "{word}"},
        expected_text="{number}.5",
        seed_data=_seed_runs,
    ),
]
