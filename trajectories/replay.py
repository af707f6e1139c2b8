"""Replays a fixture against a test site, with a temporary home directory and a browser of its own."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import Action
from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.core.storage.journal import Journal
from surefoot.core.storage.vault import Vault
from surefoot.core.text import quote
from surefoot.routines.events import Answer, Pause
from surefoot.routines.replay.run_policy import ReplayPolicy
from surefoot.routines.runner import Runner
from surefoot.routines.storage.routine_store import RoutineStore
from surefoot.trajectories import report
from surefoot.trajectories.model import Trajectory, build_trajectory
from surefoot.trajectories.replay_plan import ReplayPlan, Sites, build_replay_plan, require_values

_POLICY = ReplayPolicy(is_test=True, waits_for_timers=True)
"""A fixture is exempt from the publish rules, and each page is observed as fully as when it was recorded."""
_CAUSES = {
    "page": "the page is not the recorded one",
    "element": "not exactly one element matches",
    "signed_out": "the site asks for sign-in; check the secret, or give setup= a fixture that signs in",
    "incomplete": "the list could not be read to its end",
    "effect": "its recorded effect did not recur",
    "approval": "the page no longer holds the values that were filled in",
    "unexpected_write": "it tried a write that was never recorded, which was dropped",
}


@dataclass(frozen=True)
class ReplayResult:
    trajectory: Trajectory
    stop_description: str = ""
    """Where and why the replay stopped, or "" if it reached the end."""


async def replay_fixture(
    fixture: Trajectory,
    site: Sites,
    *,
    values: Mapping[str, str] | None = None,
    commits: bool = False,
    setup: Sequence[Trajectory] = (),
    files: Sequence[Path] = (),
) -> ReplayResult:
    """Replay `setup`, and then `fixture`, whose actions are returned. Invalid input is refused before any step."""
    values = values or {}
    if not isinstance(site, str | Mapping):
        raise SurefootError(f"The site is {site!r}. Give the test site's origin, such as http://localhost:8000.")
    if invalid_names := [name for name, value in values.items() if not isinstance(value, str)]:
        raise SurefootError(f"values[{invalid_names[0]!r}] must be text. Put numbers in quotes.")
    stages = [build_replay_plan(trajectory, site, values) for trajectory in (*setup, fixture)]
    if commits is not True and (steps := [step for stage in stages for step in stage.get_commit_steps()]):
        lines = "".join(f"\n{report.format_step(step)}" for step in steps[: report.MAX_LISTED_COUNT])
        raise SurefootError(f"These steps would change the site. Give commits=True if it is one to test on.{lines}")
    with tempfile.TemporaryDirectory(prefix="surefoot-replay-") as home, closing(Journal(Path(home))) as journal:
        sites = sorted({origin for stage in stages for origin in stage.sites})
        replay_settings = settings.load_settings(home=home, headless=True, allow_sites=sites, files=list(files))
        replay_settings = replay_settings.model_copy(
            update={"browser": None, "downloads": None, "viewport": stages[-1].routine.viewport}
        )
        action_executor = ActionExecutor(replay_settings, _create_vault(replay_settings, stages, values), journal)
        try:
            for stage in stages[:-1]:
                if stopped := (await _run_stage(action_executor, stage)).stop_description:
                    raise SurefootError(f"The setup {stopped}")
            return await _run_stage(action_executor, stages[-1])
        finally:
            await action_executor.close()


def _create_vault(replay_settings: settings.Settings, stages: list[ReplayPlan], values: Mapping[str, str]) -> Vault:
    vault = Vault(replay_settings)
    secrets = {name: site for stage in stages for name, site in stage.origins_by_secret.items()}
    require_values([name for name, site in secrets.items() if vault.list_secret_sites().get(name) != site], values)
    for name in secrets.keys() & values.keys():
        vault.set_process_secret(name, secrets[name], values[name])
    return vault


async def _run_stage(action_executor: ActionExecutor, stage: ReplayPlan) -> ReplayResult:
    """The first pause ends the run, since there is no caller to answer it."""
    pauses: list[Pause] = []

    async def abort_run(pause: Pause) -> Answer:
        pauses.append(pause)
        return Answer("abort")

    store = RoutineStore(action_executor.settings, action_executor.journal, action_executor.vault.redact)
    runner = Runner(
        action_executor,
        store,
        stage.routine,
        {},
        abort_run,
        match_viewport=True,
        approved=bool(stage.get_commit_steps()),
        policy=_POLICY,
    )
    result = await runner.run()
    if result.state == "failed":
        raise SurefootError(f"The replay failed. {result.error}")
    with suppress(SurefootError):  # a native dialog may be open
        await action_executor.execute_action(Action("read"), stream=result.run)
    trajectory = build_trajectory(action_executor.journal.list_entries(result.run), "run")
    return ReplayResult(trajectory, action_executor.vault.redact(_describe_stop(stage, pauses[0])) if pauses else "")


def _describe_stop(stage: ReplayPlan, pause: Pause) -> str:
    step = stage.fixture_steps[pause.number - 1]
    cause = ": ".join(filter(None, [_CAUSES.get(pause.reason), pause.detail]))
    lines = [
        f"stopped at step {step.number} (reason={pause.reason}): {cause}",
        f"  recorded {report.format_step(step)}",
    ]
    if pause.checked and pause.checked.url:
        lines.append(f"  on page  {quote(pause.checked.url)}, heading {quote(pause.checked.heading)}")
    targets = [candidate.target for candidate in (*pause.covering_elements, *pause.candidates)][
        : report.MAX_LISTED_COUNT
    ]
    return "\n".join(lines + [f"  found    {target.role} {quote(target.name, 120)}" for target in targets])
