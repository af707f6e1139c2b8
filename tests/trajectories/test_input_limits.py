"""Trajectory files over a size limit are rejected."""

import json

import pytest

from surefoot.core.errors import SurefootError
from surefoot.trajectories import fixtures


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"format": 1, "source": "run", "steps": [{}] * 10_001}, "more than 10,000 steps"),
        ({"format": 1, "source": "run", "steps": [{"writes": [1] * 100_000}]}, "more than 100,000 JSON values"),
        ({"resourceSpans": [{"scopeSpans": [{"spans": [{}] * 50_001}]}]}, "more than 50,000 spans"),
        ([{"type": "tool_use", "id": str(index), "name": "a"} for index in range(10_001)], "more than 10,000 tool"),
    ],
    ids=["steps", "values", "spans", "calls"],
)
def test_huge_trajectory_is_refused(tmp_path, document, message):
    (tmp_path / "a.json").write_text(json.dumps(document))
    with pytest.raises(SurefootError, match=message):
        fixtures.read_trajectory(tmp_path / "a.json")
