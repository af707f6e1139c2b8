"""An MLflow tracking server with no sign-in. Ground truth is its SQLite database."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from evals.apps.cache import install_python_env
from evals.apps.process import HOST, create_temp_directory, find_free_port, run_server
from evals.apps.sqlite import execute_sql

VERSION = "3.19.0"
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


@dataclass(frozen=True)
class MLflow:
    url: str
    directory: Path

    @property
    def entry_url(self) -> str:
        return f"{self.url}/"

    def execute_sql(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return execute_sql(self.directory / "mlflow.db", sql, *values)

    def call_api(self, path: str, **body: object) -> Any:
        response = httpx2.post(f"{self.url}/api/2.0/mlflow/{path}", json=body, trust_env=False, timeout=30)
        return response.raise_for_status().json()

    def create_run(self, experiment_id: str, name: str, metrics: Mapping[str, float]) -> None:
        now = int(time.time() * 1000)
        run = self.call_api("runs/create", experiment_id=experiment_id, run_name=name, start_time=now)
        run_id = run["run"]["info"]["run_id"]
        points = [{"key": key, "value": value, "timestamp": now, "step": 0} for key, value in metrics.items()]
        self.call_api("runs/log-batch", run_id=run_id, metrics=points, params=[{"key": "optimizer", "value": "adam"}])
        self.call_api("runs/update", run_id=run_id, status="FINISHED", end_time=now)


def install_app() -> Path:
    return install_python_env("mlflow", VERSION)


@contextmanager
def start_app(port: int | None = None) -> Iterator[MLflow]:
    program = install_app() / "bin/mlflow"
    port = find_free_port(port)
    with create_temp_directory("mlflow") as directory:
        app = MLflow(f"http://{HOST}:{port}", directory)
        options = ("--host", HOST, "--port", str(port), "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db")
        env = {**ENVIRONMENT, "HOME": str(directory)}
        with run_server((program, "server", *options), cwd=directory, env=env, ready_url=f"{app.url}/health"):
            yield app
