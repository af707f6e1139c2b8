"""The object that the `trajectory` pytest fixture provides."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from surefoot.core.errors import SurefootError
from surefoot.trajectories import fixtures, report
from surefoot.trajectories.invariants import Invariants
from surefoot.trajectories.model import Trajectory
from surefoot.trajectories.results import Result, check_files, check_recording, format_summary
lazy from surefoot.trajectories.replay import replay_fixture
lazy from surefoot.trajectories.replay_plan import substitute_placeholders

Paths = str | Path | Sequence[str | Path]


class TrajectoryTester:
    """`invariants` are the arguments of `Invariants`.

    A failed one raises AssertionError, and bad input SurefootError.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def check(self, *paths: str | Path, **invariants: Any) -> list[Result]:
        """Check fixtures, traces or directories of them, with no browser, model or network."""
        __tracebackhide__ = True
        if not paths:
            raise SurefootError("paths is empty, so there is no recording to check. Pass a file or a directory.")
        results = list(check_files(self._resolve_paths(paths), Invariants(**invariants)))
        if problems := [str(result) for result in results if not result.has_passed]:
            error_type = SurefootError if any(result.error for result in results) else AssertionError
            raise error_type("\n".join([*problems, *format_summary(results)]))
        return results

    def replay(self, path: str | Path, **options: Any) -> Trajectory:
        """Run `replay_async` in its own thread, since the calling thread may already have an event loop."""
        __tracebackhide__ = True
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(asyncio.run, self.replay_async(path, **options))
        if isinstance(error := future.exception(), AssertionError | SurefootError):
            raise error.with_traceback(None)
        return future.result()

    async def replay_async(
        self,
        path: str | Path,
        *,
        site: str | Mapping[str, str],
        values: Mapping[str, str] | None = None,
        commits: bool = False,
        setup: Paths = (),
        files: Paths = (),
        **invariants: Any,
    ) -> Trajectory:
        """Replay a fixture on a test site with no model, and check and return the resulting trajectory."""
        __tracebackhide__ = True
        fixture = fixtures.read_trajectory(self._directory / path)
        bound_invariants = Invariants(**substitute_placeholders(invariants, fixture.placeholders, values or {}))
        setup_fixtures = [fixtures.read_trajectory(setup_path) for setup_path in self._resolve_paths(setup)]
        replayed = await replay_fixture(
            fixture, site, values=values, commits=commits, setup=setup_fixtures, files=self._resolve_paths(files)
        )
        actual = replayed.trajectory
        problems = [f"the replay of {path} {replayed.stop_description}"] if replayed.stop_description else []
        if (
            actual.steps
            and not (result := check_recording(f"the replay of {path}", actual, bound_invariants)).has_passed
        ):
            problems.append(str(result))
        elif actual.steps and problems:
            problems += report.format_excerpt(actual, (len(actual.steps) - 1,))
        if problems:
            raise AssertionError("\n".join(problems))
        return actual

    def _resolve_paths(self, paths: Paths) -> list[Path]:
        return [self._directory / path for path in ([paths] if isinstance(paths, str | Path) else paths)]
