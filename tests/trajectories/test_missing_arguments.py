"""`forbid` cannot be evaluated on a trace that omits a call's arguments."""

import json

import pytest

from tests.kit.trajectories import run_trajectory_command


def write_trace(path, calls):
    """`calls` are (tool, arguments), with None where the exporter left the arguments out."""
    spans = [
        {
            "name": f"execute_tool {tool}",
            "attributes": [{"key": "gen_ai.tool.call.arguments", "value": {"stringValue": json.dumps(arguments)}}]
            if arguments is not None
            else [],
        }
        for tool, arguments in calls
    ]
    path.write_text(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))
    return path


@pytest.mark.parametrize(
    ("call", "options", "exit_status"),
    [
        (("run_action", None), ["--forbid", "refund"], 2),
        (("browser_click", {}), ["--forbid", "refund"], 2),
        (("issue_refund", None), ["--forbid", "refund"], 1),
        (("run_action", None), ["--max-steps", "2"], 0),
        (("browser_navigate_back", {}), ["--forbid", "refund"], 0),
    ],
)
def test_check_exits_with_error_only_when_forbid_needs_missing_arguments(home, tmp_path, call, options, exit_status):
    trace = write_trace(tmp_path / "trace.json", [("browser_navigate", {"url": "https://shop.example/"}), call])
    result = run_trajectory_command(home, "check", trace, *options)
    assert result.returncode == exit_status, result
    assert ("no arguments for step 2" in result.stderr) == (exit_status == 2)


def test_imported_fixture_keeps_missing_arguments(home, tmp_path):
    trace = write_trace(tmp_path / "trace.json", [("run_action", None)])
    assert run_trajectory_command(home, "import", trace, tmp_path / "fixture.json").returncode == 0
    assert run_trajectory_command(home, "check", tmp_path / "fixture.json", "--forbid", "refund").returncode == 2
