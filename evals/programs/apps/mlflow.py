"""MLflow: a virtualized grid of runs."""

from collections.abc import Mapping

from evals.apps.mlflow import MLflow
from evals.drift.task import Values
from evals.jobs.mlflow import RUNS
from evals.programs.cases import Extract, ExtractionCase, find_element


def _seed_runs(app: MLflow, values: Values, flags: Mapping[str, bool]) -> None:
    app.execute_sql("update runs set lifecycle_stage = 'deleted'")
    for index, name in enumerate(flags):
        app.call_api("runs/create", experiment_id="1", run_name=name, start_time=1_700_000_000_000 - 60_000 * index)


def _read_runs(app: MLflow, values: Values) -> list[dict[str, str]]:
    sql = "select name from runs where lifecycle_stage = 'active' order by start_time desc"
    return [{"run": name} for (name,) in app.execute_sql(sql)]


GRID = Extract(find_element("link", "{name}"), {"run": "{name}"}, "scroll")
CASES = [
    ExtractionCase(
        name="runs", actions=[RUNS, GRID], seed_data=_seed_runs, record_count=60, read_expected_records=_read_runs
    ),
]
