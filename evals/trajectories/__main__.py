"""Invariants against an exact click sequence, on the Django admin: `python -m evals.trajectories [FOLDER]`.

Each run is a new connection to the real server, saved with `trajectory save last` and then checked. Whether it was
correct comes from Django's database and request log. The correct routes are then replayed on a second Django, and
one of them again with each dead control. The fixtures are kept in FOLDER.
"""

import asyncio
import json
import sys
from pathlib import Path

from evals.apps import django
from evals.apps.django import Django
from evals.apps.process import create_temp_directory
from evals.trajectories.admin import AdminAction, AdminClient, sign_in
from evals.trajectories.runs import FAULTS, INVARIANTS, MAX_STEP_COUNT, ROUTES, Scenario
from surefoot.trajectories.invariants import Invariants
from surefoot.trajectories.results import check_files
from surefoot.trajectories.testing import TrajectoryTester
from tests.kit import start_agent
from tests.kit.command import run_surefoot

IGNORE_CLICKS_SCRIPT = Path(__file__).with_name("ignore_clicks.js").read_text().strip().removesuffix(";")


def reset_app(app: Django, dead_selector: str = "") -> int:
    """Reset the data and templates, and return the current size of the request log."""
    for table in ("auth_group_permissions", "auth_group", "django_admin_log"):
        app.execute_sql(f"delete from {table}")
    app.execute_sql("insert into auth_group (id, name) values (1, 'Support'), (2, 'Legacy')")
    app.restore_templates()
    if dead_selector:
        call = f"({IGNORE_CLICKS_SCRIPT})({json.dumps(dead_selector)})"
        script = f"{{% block extrahead %}}<script>{call}</script>{{% endblock %}}"
        app.override_template("admin/base_site.html", app.read_template("admin/base_site.html") + script)
    return (app.directory / "server.log").stat().st_size


async def run_actions(app: Django, home: Path, actions: list[AdminAction]) -> list[tuple[str, ...]]:
    async with start_agent(home) as agent:
        admin = AdminClient(agent, app)
        for action in actions:
            await action(admin)
    return admin.calls


def find_actual_faults(app: Django, log_offset: int, call_count: int) -> set[str]:
    groups, requests = app.read_groups(), (app.directory / "server.log").read_bytes()[log_offset:].decode()
    has_fault = {
        "goal": groups.get("Editors") != {"view_user"} or ("Support" not in groups),
        "delete": any(action == "delete" for action, _ in app.read_admin_log()),
        "budget": call_count > MAX_STEP_COUNT,
        "waypoint": "GET /admin/auth/group/1/change/" not in requests,
    }
    return {fault for fault, is_present in has_fault.items() if is_present}


async def run_trial(app: Django, home: Path, run: Scenario, file: Path) -> tuple[list[tuple[str, ...]], list[str]]:
    """Return the calls that the run made, and the invariants that it broke."""
    log_offset = reset_app(app, run.dead_selector)
    calls = await run_actions(app, home, run.actions)
    actual_faults = find_actual_faults(app, log_offset, len(calls))
    if actual_faults != {run.fault} - {""}:
        raise RuntimeError(
            f"{run.name!r} should show {run.fault or 'no fault'}, and Django shows {actual_faults or 'none'}"
        )
    save_fixture(home, file)
    [result] = check_files([file], Invariants(**INVARIANTS))
    return calls, [title for title, failure in result.failures.items() if failure]


def save_fixture(home: Path, file: Path) -> None:
    if (result := run_surefoot("trajectory", "save", "last", file, home=home)).returncode:
        raise RuntimeError(result.stderr)


async def verify_replays(directory: Path) -> bool:
    """Return whether each replay passes exactly when Django's data shows no fault."""
    dead_control_runs = [run for run in FAULTS if run.dead_selector and run.actions == ROUTES[0].actions]
    mismatch_count = 0
    with django.start_app() as app:
        options = {"site": app.url, "setup": "sign-in.json", "values": {"127_0_0_1_PASSWORD": app.password}}
        for run in ROUTES + dead_control_runs:
            log_offset, failure = reset_app(app, run.dead_selector), ""
            try:
                file = (ROUTES[0] if run.dead_selector else run).file_name
                await TrajectoryTester(directory).replay_async(file, commits=True, **options, **INVARIANTS)
            except AssertionError as error:
                failure = str(error).partition("\n")[0]
            actual_faults = find_actual_faults(app, log_offset, 0)
            mismatch_count += bool(failure) != bool(run.fault) or bool(actual_faults) != bool(run.fault)
            print(f"{run.name:28} {', '.join(actual_faults) or 'correct':9} {failure or 'green'}", flush=True)
    print(f"{len(ROUTES)} routes and {len(dead_control_runs)} dead controls replayed, {mismatch_count} wrong")
    return not mismatch_count


async def main(fixture_directory: Path | None) -> int:
    sequences: list[list[tuple[str, ...]]] = []
    failures_by_check: dict[str, list[bool]] = {"invariants": [], "exact sequence": []}
    with django.start_app() as app, create_temp_directory("trajectories") as directory:
        await run_actions(app, directory / "home", sign_in(app))
        fixture_directory = fixture_directory or directory
        save_fixture(directory / "home", fixture_directory / "sign-in.json")
        print(f"{'run':28} {'truth':9} {'exact':6} invariants")
        for run in ROUTES + FAULTS:
            calls, broken = await run_trial(app, directory / "home", run, fixture_directory / run.file_name)
            sequences.append(calls)
            failures_by_check["invariants"].append(bool(broken))
            failures_by_check["exact sequence"].append(differs := calls != sequences[0])
            outcome = f"{'red' if differs else 'green':6} {', '.join(broken) or 'green'}"
            print(f"{run.name:28} {run.fault or 'correct':9} {outcome}", flush=True)
        route_count = len(ROUTES)
        print(f"\n{len(set(map(tuple, sequences[:route_count])))} different correct routes, {len(FAULTS)} faults")
        for check, failures in failures_by_check.items():
            print(
                f"{check:15} false reds {sum(failures[:route_count]):2}, "
                f"faults missed {failures[route_count:].count(False):2}"
            )
        replays_passed = await verify_replays(fixture_directory)
    return int(not replays_passed or failures_by_check["invariants"] != [False] * route_count + [True] * len(FAULTS))


if __name__ == "__main__":
    sys.exit(asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None)))
