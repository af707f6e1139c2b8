"""The pytest plugin. Every pytest run loads it, so it imports the rest only when a test requests `trajectory`."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from surefoot.trajectories.testing import TrajectoryTester


@pytest.fixture
def trajectory(request: pytest.FixtureRequest) -> TrajectoryTester:
    """Checks and replays trajectory fixtures. Paths are relative to the test's file."""
    from surefoot.trajectories.testing import TrajectoryTester

    return TrajectoryTester(request.path.parent)
